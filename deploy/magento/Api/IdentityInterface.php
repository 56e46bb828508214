<?php

declare(strict_types=1);

namespace Storehand\Companion\Api;

use Storehand\Companion\Api\Data\Identity\Standing;
use Storehand\Companion\Api\Data\Identity\TokenHolder;

/**
 * Who Magento's admins and integrations are, for the integration that acts for them.
 *
 * @api
 */
interface IdentityInterface
{
    /**
     * An account as it is now. One that does not exist is answered as barred.
     *
     * @param string $account Such as admin-5 or integration-3.
     * @return \Storehand\Companion\Api\Data\Identity\Standing
     */
    public function getStanding(string $account): Standing;

    /**
     * The Ed25519 public key that verifies this store's sign-in assertions, in base64.
     *
     * @return string
     */
    public function getSignInKey(): string;

    /**
     * Spend a sign-in assertion that this very store has issued.
     *
     * @param string $account The assertion's subject.
     * @param string $assertionId
     * @return \Storehand\Companion\Api\Data\Identity\Standing
     * @throws \Magento\Framework\Exception\NoSuchEntityException
     */
    public function redeemSignIn(string $account, string $assertionId): Standing;

    /**
     * The admin or integration whose Bearer token this is.
     *
     * @param string $token
     * @return \Storehand\Companion\Api\Data\Identity\TokenHolder
     * @throws \Magento\Framework\Exception\NoSuchEntityException
     */
    public function getTokenHolder(string $token): TokenHolder;
}
