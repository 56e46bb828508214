<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Upkeep;

/**
 * Times are UTC, by the store's own clock.
 */
class CronPulse
{
    public function __construct(
        private readonly bool $enabled,
        private readonly string $now,
        private readonly ?string $lastRunAt,
        private readonly ?string $lastIndexRunAt,
    ) {
    }

    /** @return bool */
    public function getEnabled(): bool
    {
        return $this->enabled;
    }

    /** @return string */
    public function getNow(): string
    {
        return $this->now;
    }

    /** @return string|null */
    public function getLastRunAt(): ?string
    {
        return $this->lastRunAt;
    }

    /** @return string|null */
    public function getLastIndexRunAt(): ?string
    {
        return $this->lastIndexRunAt;
    }
}
