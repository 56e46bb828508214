<?php

declare(strict_types=1);

namespace Storehand\Companion\Api;

use Magento\Framework\Api\SearchCriteriaInterface;
use Storehand\Companion\Api\Data\Cms\Placement;
use Storehand\Companion\Api\Data\Cms\PlacementList;

/**
 * The store views of CMS pages and blocks, which Magento's own routes neither show nor take.
 *
 * @api
 */
interface CmsViewsInterface
{
    /**
     * Searches pages by id, identifier and store_id.
     *
     * @param \Magento\Framework\Api\SearchCriteriaInterface $searchCriteria
     * @return \Storehand\Companion\Api\Data\Cms\PlacementList
     */
    public function getPages(SearchCriteriaInterface $searchCriteria): PlacementList;

    /**
     * Searches blocks by id, identifier and store_id.
     *
     * @param \Magento\Framework\Api\SearchCriteriaInterface $searchCriteria
     * @return \Storehand\Companion\Api\Data\Cms\PlacementList
     */
    public function getBlocks(SearchCriteriaInterface $searchCriteria): PlacementList;

    /**
     * Sets a page's views, and adds and removes its URL rewrites to match.
     *
     * @param int $id
     * @param int[] $storeIds
     * @return \Storehand\Companion\Api\Data\Cms\Placement
     */
    public function setForPage(int $id, array $storeIds): Placement;

    /**
     * Sets a block's views.
     *
     * @param int $id
     * @param int[] $storeIds
     * @return \Storehand\Companion\Api\Data\Cms\Placement
     */
    public function setForBlock(int $id, array $storeIds): Placement;
}
