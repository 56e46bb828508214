<?php

declare(strict_types=1);

namespace Storehand\Companion\Plugin\Identity;

use Magento\Framework\Model\AbstractModel;
use Magento\User\Model\ResourceModel\User;
use Storehand\Companion\Model\Identity\AdminRecords;
use Storehand\Companion\Model\Identity\Endings;

/**
 * Ends an admin's connections for good when they are locked, given a new password, or let back in.
 */
class EndWithAccount
{
    public function __construct(
        private readonly AdminRecords $admins,
        private readonly Endings $endings,
    ) {
    }

    public function aroundSave(User $subject, callable $save, AbstractModel $user): mixed
    {
        $userId = (int) $user->getId();
        $before = $userId ? $this->admins->find($userId) : null;
        $result = $save($user);
        $after = $before ? $this->admins->find($userId) : null;
        // An expiry comes with no event, so the save that lifts it is the first that we hear of it.
        if ($after && ($before['barred'] !== null || $before['password'] !== $after['password'])) {
            $this->endings->record($userId);
        }
        return $result;
    }

    public function afterUpdateFailure(User $subject, mixed $result, mixed $user, mixed $setLockExpires = false): mixed
    {
        if ($setLockExpires !== false) {
            $this->endings->record((int) $user->getId());
        }
        return $result;
    }

    public function afterLock(User $subject, mixed $result, mixed $userIds, mixed $exceptId): mixed
    {
        foreach (array_diff((array) $userIds, [$exceptId]) as $userId) {
            $this->endings->record((int) $userId);
        }
        return $result;
    }
}
