<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\CatalogRules;

class SamplePrice
{
    public function __construct(
        private readonly string $sku,
        private readonly float $before,
        private readonly float $after,
    ) {
    }

    /** @return string */
    public function getSku(): string
    {
        return $this->sku;
    }

    /** @return float */
    public function getBefore(): float
    {
        return $this->before;
    }

    /** @return float */
    public function getAfter(): float
    {
        return $this->after;
    }
}
