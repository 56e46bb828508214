<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Platform;

/**
 * What is installed, as Composer recorded it.
 */
class Installation
{
    public function __construct(
        private readonly string $edition,
        private readonly string $version,
        private readonly string $mode,
        private readonly array $packages,
        private readonly array $patches,
        private readonly array $unreadable,
        private readonly bool $twoFactor,
        private readonly bool $defaultAdminPath,
        private readonly ?int $oldestTokenDays,
    ) {
    }

    /** @return string */
    public function getEdition(): string
    {
        return $this->edition;
    }

    /** @return string */
    public function getVersion(): string
    {
        return $this->version;
    }

    /** @return string */
    public function getMode(): string
    {
        return $this->mode;
    }

    /** @return \Storehand\Companion\Api\Data\Platform\Package[] */
    public function getPackages(): array
    {
        return $this->packages;
    }

    /** @return \Storehand\Companion\Api\Data\Platform\PatchRecord[] */
    public function getPatches(): array
    {
        return $this->patches;
    }

    /** @return string[] */
    public function getUnreadable(): array
    {
        return $this->unreadable;
    }

    /** @return bool */
    public function getTwoFactor(): bool
    {
        return $this->twoFactor;
    }

    /** @return bool */
    public function getDefaultAdminPath(): bool
    {
        return $this->defaultAdminPath;
    }

    /** @return int|null */
    public function getOldestTokenDays(): ?int
    {
        return $this->oldestTokenDays;
    }
}
