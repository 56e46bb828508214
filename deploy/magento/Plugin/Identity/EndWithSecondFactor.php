<?php

declare(strict_types=1);

namespace Storehand\Companion\Plugin\Identity;

use Storehand\Companion\Model\Identity\Endings;

/**
 * Every way to reset two-factor authentication sets a provider's configuration to null.
 *
 * The subject has no type here, since a store may have removed Magento_TwoFactorAuth.
 */
class EndWithSecondFactor
{
    public function __construct(private readonly Endings $endings)
    {
    }

    /**
     * @param array<string, mixed>|null $config
     */
    public function afterSetProviderConfig(
        object $subject,
        bool $result,
        int $userId,
        string $providerCode,
        ?array $config = null,
    ): bool {
        if ($config === null) {
            $this->endings->record($userId);
        }
        return $result;
    }
}
