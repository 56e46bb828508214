<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Logs;

class Tail
{
    public function __construct(
        private readonly array $entries,
        private readonly bool $moreEntries,
        private readonly bool $wholeFile,
    ) {
    }

    /** @return string[] */
    public function getEntries(): array
    {
        return $this->entries;
    }

    /** @return bool */
    public function getMoreEntries(): bool
    {
        return $this->moreEntries;
    }

    /** @return bool */
    public function getWholeFile(): bool
    {
        return $this->wholeFile;
    }
}
