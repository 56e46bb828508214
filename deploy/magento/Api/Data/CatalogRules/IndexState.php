<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\CatalogRules;

/**
 * The index that turns rules into prices.
 */
class IndexState
{
    public function __construct(
        private readonly string $status,
        private readonly bool $scheduled,
        private readonly ?string $updatedAt,
        private readonly ?int $secondsSinceCron,
        private readonly int $productCount,
        private readonly int $mostProductsAtOnce,
    ) {
    }

    /**
     * valid, invalid, working or suspended.
     *
     * @return string
     */
    public function getStatus(): string
    {
        return $this->status;
    }

    /** @return bool */
    public function getScheduled(): bool
    {
        return $this->scheduled;
    }

    /** @return string|null */
    public function getUpdatedAt(): ?string
    {
        return $this->updatedAt;
    }

    /**
     * Since the job that rebuilds invalid indexes last succeeded; null if there is no record of that.
     *
     * @return int|null
     */
    public function getSecondsSinceCron(): ?int
    {
        return $this->secondsSinceCron;
    }

    /** @return int */
    public function getProductCount(): int
    {
        return $this->productCount;
    }

    /**
     * The largest catalogue for which a request may rebuild it.
     *
     * @return int
     */
    public function getMostProductsAtOnce(): int
    {
        return $this->mostProductsAtOnce;
    }
}
