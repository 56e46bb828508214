<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Products;

/**
 * What the search was not asked to include is null.
 */
class ListedProduct
{
    public function __construct(
        private readonly int $id,
        private readonly string $sku,
        private readonly string $typeId,
        private readonly int $attributeSetId,
        private readonly array $values,
        private readonly ?array $categoryIds = null,
        private readonly ?array $positions = null,
        private readonly ?array $websiteIds = null,
        private readonly ?array $variantIds = null,
        private readonly ?array $overrides = null,
        private readonly ?float $quantity = null,
        private readonly ?bool $inStock = null,
    ) {
    }

    /** @return int */
    public function getId(): int
    {
        return $this->id;
    }

    /** @return string */
    public function getSku(): string
    {
        return $this->sku;
    }

    /** @return string */
    public function getTypeId(): string
    {
        return $this->typeId;
    }

    /** @return int */
    public function getAttributeSetId(): int
    {
        return $this->attributeSetId;
    }

    /**
     * In the order of the attributes that were asked for, with null where there is none.
     *
     * @return string[]
     */
    public function getValues(): array
    {
        return $this->values;
    }

    /** @return int[]|null */
    public function getCategoryIds(): ?array
    {
        return $this->categoryIds;
    }

    /**
     * In each of those categories.
     *
     * @return int[]|null
     */
    public function getPositions(): ?array
    {
        return $this->positions;
    }

    /** @return int[]|null */
    public function getWebsiteIds(): ?array
    {
        return $this->websiteIds;
    }

    /** @return int[]|null */
    public function getVariantIds(): ?array
    {
        return $this->variantIds;
    }

    /**
     * Of the attributes that were asked for, those that the view overrides, or outside a view that any does.
     *
     * @return string[]|null
     */
    public function getOverrides(): ?array
    {
        return $this->overrides;
    }

    /** @return float|null */
    public function getQuantity(): ?float
    {
        return $this->quantity;
    }

    /** @return bool|null */
    public function getInStock(): ?bool
    {
        return $this->inStock;
    }
}
