<?php

declare(strict_types=1);

namespace Storehand\Companion\Api;

use Magento\Framework\Api\SearchCriteriaInterface;
use Storehand\Companion\Api\Data\Reviews\ReviewList;

/**
 * Product reviews and their moderation.
 *
 * @api
 */
interface ReviewsInterface
{
    /**
     * Searches by id, status_id, created_at, sku, store_id, customer_id, title, detail and stars.
     *
     * @param \Magento\Framework\Api\SearchCriteriaInterface $searchCriteria
     * @return \Storehand\Companion\Api\Data\Reviews\ReviewList
     */
    public function getList(SearchCriteriaInterface $searchCriteria): ReviewList;

    /**
     * Gives up to 100 reviews a status, all or none, and sums up their products' ratings again.
     *
     * @param int[] $reviewIds
     * @param int $statusId
     * @return bool
     */
    public function setStatus(array $reviewIds, int $statusId): bool;
}
