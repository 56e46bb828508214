<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Identity;

/**
 * An admin or an integration, as it was when it was read.
 */
class Account
{
    /**
     * @param string $id Such as admin-5 or integration-3.
     * @param string|null $barred A clause that says why it may not use Storehand.
     */
    public function __construct(
        public readonly string $id,
        public readonly ?string $barred,
        public readonly string $name = '',
        public readonly string $createdAt = '',
        public readonly string $stamp = '',
        public readonly int $roleId = 0,
        public readonly string $roleName = '',
    ) {
    }
}
