<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Upkeep;

class CacheType
{
    public function __construct(
        private readonly string $type,
        private readonly string $label,
        private readonly bool $enabled,
        private readonly bool $invalidated,
    ) {
    }

    /** @return string */
    public function getType(): string
    {
        return $this->type;
    }

    /** @return string */
    public function getLabel(): string
    {
        return $this->label;
    }

    /** @return bool */
    public function getEnabled(): bool
    {
        return $this->enabled;
    }

    /** @return bool */
    public function getInvalidated(): bool
    {
        return $this->invalidated;
    }
}
