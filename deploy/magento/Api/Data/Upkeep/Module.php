<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Upkeep;

class Module
{
    public function __construct(
        private readonly string $name,
        private readonly bool $enabled,
        private readonly ?string $package,
        private readonly ?string $version,
    ) {
    }

    /** @return string */
    public function getName(): string
    {
        return $this->name;
    }

    /** @return bool */
    public function getEnabled(): bool
    {
        return $this->enabled;
    }

    /** @return string|null */
    public function getPackage(): ?string
    {
        return $this->package;
    }

    /** @return string|null */
    public function getVersion(): ?string
    {
        return $this->version;
    }
}
