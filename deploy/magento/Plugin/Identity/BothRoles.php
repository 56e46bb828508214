<?php

declare(strict_types=1);

namespace Storehand\Companion\Plugin\Identity;

use Magento\Authorization\Model\Acl\AclRetriever;
use Magento\Framework\Authorization\PolicyInterface;
use Magento\Framework\AuthorizationInterface;
use Storehand\Companion\Model\Identity\Acting;
use Storehand\Companion\Model\Identity\Rights;

/**
 * In a request made for an admin, every check needs their role as well as the integration's.
 */
class BothRoles
{
    // Magento grants both to a role that has everything. No admin is a customer, or acts for another.
    private const NEVER = [AclRetriever::PERMISSION_SELF, Rights::ACT];

    public function __construct(
        private readonly Acting $acting,
        private readonly PolicyInterface $policy,
    ) {
    }

    public function afterIsAllowed(
        AuthorizationInterface $subject,
        mixed $allowed,
        mixed $resource,
        mixed $privilege = null,
    ): bool {
        $account = $this->acting->account();
        if ($account === null || $resource === AclRetriever::PERMISSION_ANONYMOUS) {
            return (bool) $allowed;
        }
        $named = ['resources' => $resource];
        if (!$allowed) {
            $this->acting->noteRefusal(__("The consumer isn't authorized to access %resources.", $named));
            return false;
        }
        $held = !in_array($resource, self::NEVER, true)
            && $this->policy->isAllowed((string) $account->roleId, $resource, $privilege);
        if (!$held) {
            $this->acting->noteRefusal(__('The role %role lacks %resources.', $named + ['role' => $account->roleName]));
        }
        return $held;
    }
}
