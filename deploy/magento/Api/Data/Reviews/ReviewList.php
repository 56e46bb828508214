<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Reviews;

class ReviewList
{
    public function __construct(
        private readonly array $items,
        private readonly int $totalCount,
    ) {
    }

    /** @return \Storehand\Companion\Api\Data\Reviews\Review[] */
    public function getItems(): array
    {
        return $this->items;
    }

    /** @return int */
    public function getTotalCount(): int
    {
        return $this->totalCount;
    }
}
