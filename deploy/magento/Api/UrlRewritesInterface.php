<?php

declare(strict_types=1);

namespace Storehand\Companion\Api;

use Magento\Framework\Api\SearchCriteriaInterface;
use Storehand\Companion\Api\Data\Urls\RewriteList;
use Storehand\Companion\Api\Data\Urls\Trace;

/**
 * Reads URL rewrites of every kind.
 *
 * @api
 */
interface UrlRewritesInterface
{
    /**
     * Searches by id, store_id, request_path, target_path, redirect_type, entity_type, entity_id and sku.
     *
     * @param \Magento\Framework\Api\SearchCriteriaInterface $searchCriteria
     * @return \Storehand\Companion\Api\Data\Urls\RewriteList
     */
    public function getList(SearchCriteriaInterface $searchCriteria): RewriteList;

    /**
     * Follows a path or a full URL as the storefront's routers would, without requesting it.
     *
     * @param int $storeId
     * @param string $path
     * @return \Storehand\Companion\Api\Data\Urls\Trace
     */
    public function trace(int $storeId, string $path): Trace;
}
