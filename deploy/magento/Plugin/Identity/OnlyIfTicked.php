<?php

declare(strict_types=1);

namespace Storehand\Companion\Plugin\Identity;

use Magento\Framework\Authorization\PolicyInterface;
use Storehand\Companion\Model\Identity\Rights;
use Storehand\Companion\Model\Identity\TickedRights;

/**
 * A role that was saved before this module came has no rule for its resources, and some versions of Magento then
 * let it inherit them. Installing the module must not let every such role approve changes or act for admins.
 */
class OnlyIfTicked
{
    public function __construct(private readonly TickedRights $ticked)
    {
    }

    public function afterIsAllowed(PolicyInterface $subject, mixed $allowed, mixed $roleId, mixed $resourceId): bool
    {
        $isOurs = is_string($resourceId) && str_starts_with($resourceId, Rights::PREFIX);
        return $allowed && (!$isOurs || $this->ticked->has((int) $roleId, $resourceId));
    }
}
