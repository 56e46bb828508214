<?php

declare(strict_types=1);

namespace Storehand\Companion\Api;

/**
 * The tokens with which apps and headless storefronts act for a customer.
 *
 * @api
 */
interface CustomerTokensInterface
{
    /**
     * Revokes every token issued so far, as "Force Sign-In" does in the admin panel.
     *
     * @param int $customerId
     * @return bool
     */
    public function revoke(int $customerId): bool;
}
