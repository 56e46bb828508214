<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Platform;

class Package
{
    public function __construct(
        private readonly string $name,
        private readonly string $version,
        private readonly bool $direct,
        private readonly array $requires,
    ) {
    }

    /** @return string */
    public function getName(): string
    {
        return $this->name;
    }

    /** @return string */
    public function getVersion(): string
    {
        return $this->version;
    }

    /** @return bool */
    public function getDirect(): bool
    {
        return $this->direct;
    }

    /** @return \Storehand\Companion\Api\Data\Platform\Requirement[] */
    public function getRequires(): array
    {
        return $this->requires;
    }
}
