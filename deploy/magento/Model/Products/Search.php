<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Products;

use Magento\Catalog\Model\ResourceModel\Product\Collection;
use Magento\Catalog\Model\ResourceModel\Product\CollectionFactory;
use Magento\Framework\Api\SearchCriteria\CollectionProcessorInterface;
use Magento\Framework\Api\SearchCriteriaInterface;
use Magento\Framework\Exception\InputException;
use Storehand\Companion\Api\Data\Products\ProductList;
use Storehand\Companion\Api\ProductSearchInterface;

/**
 * Chooses and orders products with the repository's own collection and processor, but never makes their models.
 */
class Search implements ProductSearchInterface
{
    private const LARGEST_PAGE = 500;
    private const MOST_ATTRIBUTES = 300;

    public function __construct(
        private readonly CollectionFactory $collections,
        private readonly CollectionProcessorInterface $processor,
        private readonly StockLevels $stock,
        private readonly SearchItems $items,
    ) {
    }

    public function search(
        SearchCriteriaInterface $searchCriteria,
        string $attributes = '',
        string $include = '',
        ?bool $inStock = null,
        ?float $minQuantity = null,
        ?float $maxQuantity = null
    ): ProductList {
        $size = $searchCriteria->getPageSize() ?: self::LARGEST_PAGE;
        if ($size < 1 || $size > self::LARGEST_PAGE) {
            throw new InputException(__('Maximum SearchCriteria pageSize is %max', ['max' => self::LARGEST_PAGE]));
        }
        [$codes, $parts] = [$this->split($attributes), $this->split($include)];
        ProductTable::insistOnAtMost(self::MOST_ATTRIBUTES, $codes);

        $collection = $this->matching($searchCriteria->setPageSize($size));
        $select = $collection->getSelect();
        if ($inStock !== null) {
            $select->where("{$this->stock->inStock()} = ?", (int) $inStock);
        }
        foreach (array_filter(['>=' => $minQuantity, '<=' => $maxQuantity], 'is_float') as $operator => $bound) {
            $select->where("{$this->stock->quantity()} $operator ?", $bound);
        }
        $rows = $collection->getData();
        return new ProductList($this->items->of($rows, $codes, $parts), (int) $collection->getSize());
    }

    private function matching(SearchCriteriaInterface $criteria): Collection
    {
        $collection = $this->collections->create();
        $collection->joinAttribute('status', 'catalog_product/status', 'entity_id', null, 'inner');
        $collection->joinAttribute('visibility', 'catalog_product/visibility', 'entity_id', null, 'inner');
        $this->processor->process($criteria, $collection);
        return $collection;
    }

    /**
     * @return string[]
     */
    private function split(string $list): array
    {
        return $list === '' ? [] : explode(',', $list);
    }
}
