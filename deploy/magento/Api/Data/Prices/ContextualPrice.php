<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Prices;

class ContextualPrice
{
    public function __construct(
        private readonly string $typeId,
        private readonly bool $offered,
        private readonly UnitPrice $own,
        private readonly array $members,
        private readonly int $memberCount,
        private readonly array $options,
        private readonly bool $pricedByParts,
        private readonly ?float $specialPercentOff,
        private readonly ?float $tierPercentOff,
        private readonly bool $hasCustomOptions,
        private readonly bool $includesTax,
        private readonly float $displayRate,
        private readonly array $staleIndexes,
    ) {
    }

    /** @return string */
    public function getTypeId(): string
    {
        return $this->typeId;
    }

    /**
     * Whether it is enabled and in the view's website.
     *
     * @return bool
     */
    public function getOffered(): bool
    {
        return $this->offered;
    }

    /**
     * Without anything that the shopper chooses.
     *
     * @return \Storehand\Companion\Api\Data\Prices\UnitPrice
     */
    public function getOwn(): UnitPrice
    {
        return $this->own;
    }

    /**
     * The enabled variants of a configurable product, or the products in a group.
     *
     * @return \Storehand\Companion\Api\Data\Prices\UnitPrice[]
     */
    public function getMembers(): array
    {
        return $this->members;
    }

    /**
     * More than are listed if there are too many.
     *
     * @return int
     */
    public function getMemberCount(): int
    {
        return $this->memberCount;
    }

    /** @return \Storehand\Companion\Api\Data\Prices\Option[] */
    public function getOptions(): array
    {
        return $this->options;
    }

    /**
     * A bundle whose parts are cart lines, each rounded by itself.
     *
     * @return bool
     */
    public function getPricedByParts(): bool
    {
        return $this->pricedByParts;
    }

    /**
     * A bundle's offers are percentages, which the prices of its choices include.
     *
     * @return float|null
     */
    public function getSpecialPercentOff(): ?float
    {
        return $this->specialPercentOff;
    }

    /** @return float|null */
    public function getTierPercentOff(): ?float
    {
        return $this->tierPercentOff;
    }

    /** @return bool */
    public function getHasCustomOptions(): bool
    {
        return $this->hasCustomOptions;
    }

    /** @return bool */
    public function getIncludesTax(): bool
    {
        return $this->includesTax;
    }

    /**
     * From the base currency to the view's.
     *
     * @return float
     */
    public function getDisplayRate(): float
    {
        return $this->displayRate;
    }

    /** @return string[] */
    public function getStaleIndexes(): array
    {
        return $this->staleIndexes;
    }
}
