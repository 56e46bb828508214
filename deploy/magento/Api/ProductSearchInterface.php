<?php

declare(strict_types=1);

namespace Storehand\Companion\Api;

use Magento\Framework\Api\SearchCriteriaInterface;
use Storehand\Companion\Api\Data\Products\ProductList;

/**
 * The search of GET /V1/products, with only the values that are asked for.
 *
 * @api
 */
interface ProductSearchInterface
{
    /**
     * Products as the request's store view has them, at most 500 a page.
     *
     * @param \Magento\Framework\Api\SearchCriteriaInterface $searchCriteria
     * @param string $attributes Codes, with commas between them. Each item has their values in this order.
     * @param string $include Likewise, any of categories, websites, stock, variants and overrides.
     * @param bool|null $inStock
     * @param float|null $minQuantity On hand, at all sources together.
     * @param float|null $maxQuantity
     * @return \Storehand\Companion\Api\Data\Products\ProductList
     */
    public function search(
        SearchCriteriaInterface $searchCriteria,
        string $attributes = '',
        string $include = '',
        ?bool $inStock = null,
        ?float $minQuantity = null,
        ?float $maxQuantity = null
    ): ProductList;
}
