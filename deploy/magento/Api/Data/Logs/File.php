<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Logs;

class File
{
    public function __construct(
        private readonly string $name,
        private readonly int $bytes,
        private readonly string $modifiedAt,
    ) {
    }

    /** @return string */
    public function getName(): string
    {
        return $this->name;
    }

    /** @return int */
    public function getBytes(): int
    {
        return $this->bytes;
    }

    /** @return string */
    public function getModifiedAt(): string
    {
        return $this->modifiedAt;
    }
}
