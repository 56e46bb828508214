<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\CatalogRules;

class RuleList
{
    public function __construct(
        private readonly array $items,
        private readonly int $totalCount,
    ) {
    }

    /** @return \Storehand\Companion\Api\Data\CatalogRules\Rule[] */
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
