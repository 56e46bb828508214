<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Media;

class AssetList
{
    public function __construct(
        private readonly array $items,
        private readonly int $totalCount,
        private readonly bool $complete,
    ) {
    }

    /** @return \Storehand\Companion\Api\Data\Media\Asset[] */
    public function getItems(): array
    {
        return $this->items;
    }

    /** @return int */
    public function getTotalCount(): int
    {
        return $this->totalCount;
    }

    /**
     * False if the folders hold more files than one search looks at.
     *
     * @return bool
     */
    public function getComplete(): bool
    {
        return $this->complete;
    }
}
