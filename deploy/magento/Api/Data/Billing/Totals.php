<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Billing;

/**
 * The amounts of a document that has not been made, under the names that it would have them.
 */
class Totals
{
    public function __construct(
        private readonly float $baseSubtotal,
        private readonly float $baseDiscountAmount,
        private readonly float $baseShippingAmount,
        private readonly float $baseTaxAmount,
        private readonly float $baseAdjustmentPositive,
        private readonly float $baseAdjustmentNegative,
        private readonly float $baseGrandTotal,
        private readonly float $grandTotal,
        private readonly array $objections,
    ) {
    }

    /** @return float */
    public function getBaseSubtotal(): float
    {
        return $this->baseSubtotal;
    }

    /** @return float */
    public function getBaseDiscountAmount(): float
    {
        return $this->baseDiscountAmount;
    }

    /** @return float */
    public function getBaseShippingAmount(): float
    {
        return $this->baseShippingAmount;
    }

    /** @return float */
    public function getBaseTaxAmount(): float
    {
        return $this->baseTaxAmount;
    }

    /** @return float */
    public function getBaseAdjustmentPositive(): float
    {
        return $this->baseAdjustmentPositive;
    }

    /** @return float */
    public function getBaseAdjustmentNegative(): float
    {
        return $this->baseAdjustmentNegative;
    }

    /** @return float */
    public function getBaseGrandTotal(): float
    {
        return $this->baseGrandTotal;
    }

    /** @return float */
    public function getGrandTotal(): float
    {
        return $this->grandTotal;
    }

    /**
     * Why Magento would refuse the document.
     *
     * @return string[]
     */
    public function getObjections(): array
    {
        return $this->objections;
    }
}
