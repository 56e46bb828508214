<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Identity;

use Magento\Framework\App\ResourceConnection;

/**
 * The assertions that sign an admin in to the console: JSON Web Tokens, signed with Ed25519.
 *
 * A staging copy often has the same encryption key, and so the same signature. What ties an assertion to this
 * store, and to one use, is a row that is written when it is issued and deleted when it is redeemed.
 */
class SignIns
{
    private const LIFETIME_SECONDS = 60;

    public function __construct(
        private readonly ResourceConnection $resource,
        private readonly Keys $keys,
    ) {
    }

    /**
     * It replaces any that the admin has not used.
     *
     * @param string $adminPanel The origin of the page that will post it.
     * @param string $console The origin that it is posted to.
     */
    public function issue(Account $admin, string $adminPanel, string $console): string
    {
        $id = bin2hex(random_bytes(16));
        $db = $this->resource->getConnection();
        $db->delete($this->flags(), ['flag_code LIKE ?' => "storehand_sign_in_{$admin->id}:%"]);
        $db->insert($this->flags(), ['flag_code' => $this->flagCode($admin, $id)]);
        return $this->signed([
            'iss' => $adminPanel,
            'aud' => $console,
            'sub' => $admin->id,
            'jti' => $id,
            'exp' => time() + self::LIFETIME_SECONDS,
        ]);
    }

    public function redeem(Account $admin, string $id): bool
    {
        $issued = ['flag_code = ?' => $this->flagCode($admin, $id)];
        return $this->resource->getConnection()->delete($this->flags(), $issued) > 0;
    }

    public function publicKey(): string
    {
        return base64_encode(sodium_crypto_sign_publickey($this->keyPair()));
    }

    /**
     * @param array<string, string|int> $claims
     */
    private function signed(array $claims): string
    {
        $encode = fn (string $bytes) => sodium_bin2base64($bytes, SODIUM_BASE64_VARIANT_URLSAFE_NO_PADDING);
        $text = $encode('{"alg":"EdDSA","typ":"JWT"}') . '.' . $encode(json_encode($claims, JSON_THROW_ON_ERROR));
        $secretKey = sodium_crypto_sign_secretkey($this->keyPair());
        return $text . '.' . $encode(sodium_crypto_sign_detached($text, $secretKey));
    }

    private function keyPair(): string
    {
        return sodium_crypto_sign_seed_keypair($this->keys->derive('sign-ins'));
    }

    private function flagCode(Account $admin, string $id): string
    {
        return "storehand_sign_in_{$admin->id}:" . hash('sha256', "{$admin->stamp} $id");
    }

    private function flags(): string
    {
        return $this->resource->getTableName('flag');
    }
}
