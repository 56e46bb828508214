<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Identity;

use Magento\Framework\FlagManager;

/**
 * Remembers when an admin's connections were last ended, since the cause may be gone before Storehand looks.
 */
class Endings
{
    public function __construct(private readonly FlagManager $flags)
    {
    }

    public function record(int $userId): void
    {
        $this->flags->saveFlag("storehand_ended_$userId", sprintf('%.6F', microtime(true)));
    }

    /**
     * @return string|null Seconds since 1970, with a fraction.
     */
    public function lastFor(int $userId): ?string
    {
        return $this->flags->getFlagData("storehand_ended_$userId");
    }
}
