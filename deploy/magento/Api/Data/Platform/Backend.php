<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Platform;

/**
 * Its state is "up", "down" or "not_probed".
 */
class Backend
{
    public function __construct(
        private readonly string $name,
        private readonly string $product,
        private readonly string $state,
        private readonly ?string $version,
        private readonly array $facts,
        private readonly ?string $error,
    ) {
    }

    /** @return string */
    public function getName(): string
    {
        return $this->name;
    }

    /** @return string */
    public function getProduct(): string
    {
        return $this->product;
    }

    /** @return string */
    public function getState(): string
    {
        return $this->state;
    }

    /** @return string|null */
    public function getVersion(): ?string
    {
        return $this->version;
    }

    /** @return \Storehand\Companion\Api\Data\Platform\Fact[] */
    public function getFacts(): array
    {
        return $this->facts;
    }

    /** @return string|null */
    public function getError(): ?string
    {
        return $this->error;
    }
}
