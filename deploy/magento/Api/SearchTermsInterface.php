<?php

declare(strict_types=1);

namespace Storehand\Companion\Api;

use Magento\Framework\Api\SearchCriteriaInterface;
use Storehand\Companion\Api\Data\Reviews\SearchTermList;

/**
 * The log of what shoppers have searched for.
 *
 * @api
 */
interface SearchTermsInterface
{
    /**
     * Searches by text, store_id, popularity, result_count and updated_at.
     *
     * @param \Magento\Framework\Api\SearchCriteriaInterface $searchCriteria
     * @return \Storehand\Companion\Api\Data\Reviews\SearchTermList
     */
    public function getList(SearchCriteriaInterface $searchCriteria): SearchTermList;
}
