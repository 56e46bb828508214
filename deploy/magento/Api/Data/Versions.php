<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data;

class Versions
{
    public function __construct(
        private readonly string $version,
        private readonly int $oldestProtocol,
        private readonly int $newestProtocol,
    ) {
    }

    /** @return string */
    public function getVersion(): string
    {
        return $this->version;
    }

    /** @return int */
    public function getOldestProtocol(): int
    {
        return $this->oldestProtocol;
    }

    /** @return int */
    public function getNewestProtocol(): int
    {
        return $this->newestProtocol;
    }
}
