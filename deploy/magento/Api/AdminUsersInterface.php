<?php

declare(strict_types=1);

namespace Storehand\Companion\Api;

use Magento\Framework\Api\SearchCriteriaInterface;
use Storehand\Companion\Api\Data\AdminUsers\AdminUsers;

/**
 * System > All Users, read only.
 *
 * @api
 */
interface AdminUsersInterface
{
    /**
     * Search by the fields that the answer shows, and by no other.
     *
     * @param \Magento\Framework\Api\SearchCriteriaInterface $searchCriteria
     * @return \Storehand\Companion\Api\Data\AdminUsers\AdminUsers
     */
    public function getList(SearchCriteriaInterface $searchCriteria): AdminUsers;
}
