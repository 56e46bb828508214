<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Upkeep;

class Queue
{
    public function __construct(
        private readonly string $name,
        private readonly int $waiting,
        private readonly ?string $oldestAt,
    ) {
    }

    /** @return string */
    public function getName(): string
    {
        return $this->name;
    }

    /** @return int */
    public function getWaiting(): int
    {
        return $this->waiting;
    }

    /** @return string|null */
    public function getOldestAt(): ?string
    {
        return $this->oldestAt;
    }
}
