<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\AdminUsers;

use Magento\Framework\Api\SearchCriteria\CollectionProcessorInterface;
use Magento\Framework\Api\SearchCriteriaInterface;
use Magento\Framework\Exception\InputException;
use Magento\User\Model\ResourceModel\User\CollectionFactory;
use Storehand\Companion\Api\AdminUsersInterface;
use Storehand\Companion\Api\Data\AdminUsers\AdminUser;
use Storehand\Companion\Api\Data\AdminUsers\AdminUsers;

class Search implements AdminUsersInterface
{
    // A filter or a sort on any other column would let a caller spell out a password hash or a reset token.
    private const FIELDS = ['user_id', 'username', 'firstname', 'lastname', 'email', 'is_active', 'logdate'];
    private const LARGEST_PAGE = 300;

    public function __construct(
        private readonly CollectionFactory $users,
        private readonly CollectionProcessorInterface $processor,
    ) {
    }

    public function getList(SearchCriteriaInterface $searchCriteria): AdminUsers
    {
        $this->checkFields($searchCriteria);
        $users = $this->users->create();
        foreach (self::FIELDS as $field) {
            $users->addFilterToMap($field, "main_table.$field");
        }
        $this->processor->process($searchCriteria, $users);
        $users->setPageSize(min(max($searchCriteria->getPageSize() ?: self::LARGEST_PAGE, 1), self::LARGEST_PAGE));
        $items = [];
        foreach ($users as $user) {
            $items[] = new AdminUser(
                userId: (int) $user['user_id'],
                username: (string) $user['username'],
                firstname: $user['firstname'],
                lastname: $user['lastname'],
                email: $user['email'],
                isActive: (bool) $user['is_active'],
                role: $user['role_name'],
                logdate: $user['logdate'],
            );
        }
        return new AdminUsers($items, $users->getSize());
    }

    private function checkFields(SearchCriteriaInterface $criteria): void
    {
        $parts = $criteria->getSortOrders() ?? [];
        foreach ($criteria->getFilterGroups() as $group) {
            $parts = [...$parts, ...$group->getFilters()];
        }
        foreach ($parts as $part) {
            if (!in_array($part->getField(), self::FIELDS, true)) {
                throw new InputException(__('Admin users can be searched only by %1.', implode(', ', self::FIELDS)));
            }
        }
    }
}
