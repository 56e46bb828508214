<?php

declare(strict_types=1);

namespace Storehand\Companion\Api;

use Magento\Framework\Api\SearchCriteriaInterface;
use Storehand\Companion\Api\Data\Widget\Widget;
use Storehand\Companion\Api\Data\Widget\WidgetList;

/**
 * The widgets of Content > Widgets, and where they are placed.
 *
 * @api
 */
interface WidgetsInterface
{
    /**
     * Widgets, by instance_id, instance_type, title, theme_id or sort_order.
     *
     * @param \Magento\Framework\Api\SearchCriteriaInterface $searchCriteria
     * @return \Storehand\Companion\Api\Data\Widget\WidgetList
     */
    public function getList(SearchCriteriaInterface $searchCriteria): WidgetList;

    /**
     * One widget.
     *
     * @param int $id
     * @return \Storehand\Companion\Api\Data\Widget\Widget
     */
    public function get(int $id): Widget;
}
