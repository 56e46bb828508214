<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Prices;

/**
 * What one unit costs, in the base currency, and the offers that it is the lowest of.
 */
class UnitPrice
{
    public function __construct(
        private readonly string $sku,
        private readonly string $name,
        private readonly bool $salable,
        private readonly float $price,
        private readonly float $regularPrice,
        private readonly ?float $specialPrice,
        private readonly ?float $tierPrice,
        private readonly ?float $rulePrice,
        private readonly array $ruleNames,
    ) {
    }

    /** @return string */
    public function getSku(): string
    {
        return $this->sku;
    }

    /** @return string */
    public function getName(): string
    {
        return $this->name;
    }

    /** @return bool */
    public function getSalable(): bool
    {
        return $this->salable;
    }

    /** @return float */
    public function getPrice(): float
    {
        return $this->price;
    }

    /** @return float */
    public function getRegularPrice(): float
    {
        return $this->regularPrice;
    }

    /** @return float|null */
    public function getSpecialPrice(): ?float
    {
        return $this->specialPrice;
    }

    /** @return float|null */
    public function getTierPrice(): ?float
    {
        return $this->tierPrice;
    }

    /** @return float|null */
    public function getRulePrice(): ?float
    {
        return $this->rulePrice;
    }

    /**
     * Empty for a caller who may not see catalog price rules.
     *
     * @return string[]
     */
    public function getRuleNames(): array
    {
        return $this->ruleNames;
    }
}
