<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\CatalogRules;

/**
 * What a rule covers. Only products with a price of their own count, so variants and not their parents.
 */
class Impact
{
    public function __construct(
        private readonly int $matchCount,
        private readonly int $examinedCount,
        private readonly int $catalogCount,
        private readonly ?float $lowestPrice,
        private readonly ?float $highestPrice,
        private readonly array $matchingSkus,
        private readonly array $overlaps,
        private readonly array $samples,
    ) {
    }

    /** @return int */
    public function getMatchCount(): int
    {
        return $this->matchCount;
    }

    /**
     * Fewer than the catalogue has if the search stopped early, having found many.
     *
     * @return int
     */
    public function getExaminedCount(): int
    {
        return $this->examinedCount;
    }

    /** @return int */
    public function getCatalogCount(): int
    {
        return $this->catalogCount;
    }

    /**
     * Among the products that match, or in the whole catalogue if the search stopped early.
     *
     * @return float|null
     */
    public function getLowestPrice(): ?float
    {
        return $this->lowestPrice;
    }

    /** @return float|null */
    public function getHighestPrice(): ?float
    {
        return $this->highestPrice;
    }

    /**
     * Those of the SKUs asked about that match.
     *
     * @return string[]
     */
    public function getMatchingSkus(): array
    {
        return $this->matchingSkus;
    }

    /** @return \Storehand\Companion\Api\Data\CatalogRules\Overlap[] */
    public function getOverlaps(): array
    {
        return $this->overlaps;
    }

    /**
     * In the rule's first website and customer group.
     *
     * @return \Storehand\Companion\Api\Data\CatalogRules\SamplePrice[]
     */
    public function getSamples(): array
    {
        return $this->samples;
    }
}
