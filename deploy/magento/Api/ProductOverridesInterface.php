<?php

declare(strict_types=1);

namespace Storehand\Companion\Api;

use Magento\Catalog\Api\Data\ProductInterface;

/**
 * The values that store views have of their own for a product.
 *
 * @api
 */
interface ProductOverridesInterface
{
    /**
     * Each view that overrides anything, be it with the default's own value.
     *
     * @param string $sku
     * @return \Storehand\Companion\Api\Data\Products\ViewOverrides[]
     */
    public function getList(string $sku): array;

    /**
     * Save a product in the request's view, and remove the copies that Magento makes there unasked.
     *
     * @param \Magento\Catalog\Api\Data\ProductInterface $product
     * @param string[] $overriding The codes of the values that the view is to gain.
     * @param string[] $inheriting Those that it is to lose, for which the product has null or the default value.
     * @return bool
     */
    public function save(ProductInterface $product, array $overriding = [], array $inheriting = []): bool;
}
