<?php

declare(strict_types=1);

namespace Storehand\Companion\Plugin\Identity;

use Magento\Integration\Api\AdminTokenServiceInterface;
use Storehand\Companion\Model\Identity\Endings;

/**
 * "Force Sign-In" on an admin's page revokes their tokens, and so ends their connections too.
 */
class EndWithTokens
{
    public function __construct(private readonly Endings $endings)
    {
    }

    public function beforeRevokeAdminAccessToken(AdminTokenServiceInterface $subject, mixed $adminId): void
    {
        $this->endings->record((int) $adminId);
    }
}
