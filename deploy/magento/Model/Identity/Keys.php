<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Identity;

use Magento\Framework\App\DeploymentConfig;
use Magento\Framework\Encryption\Encryptor;

/**
 * A key for each purpose, derived from Magento's encryption key, so that there is none to set up or to store.
 */
class Keys
{
    public function __construct(private readonly DeploymentConfig $deployment)
    {
    }

    public function derive(string $purpose): string
    {
        $secret = (string) $this->deployment->get(Encryptor::PARAM_CRYPT_KEY);
        return hash_hkdf('sha256', $secret, 32, "Storehand $purpose");
    }
}
