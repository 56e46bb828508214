<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Products;

use Magento\Catalog\Model\Product;
use Magento\Catalog\Model\ResourceModel\Eav\Attribute;
use Magento\Catalog\Model\ResourceModel\Product as ProductResource;
use Magento\Eav\Model\Config;
use Magento\Framework\DB\Select;
use Magento\Framework\Exception\InputException;
use Magento\Store\Model\Store;
use Magento\Store\Model\StoreManagerInterface;
use Storehand\Companion\Api\Data\Products\ListedProduct;

/**
 * Fills in a page of the search, with one query for each kind of thing.
 */
class SearchItems
{
    private const PARTS = ['categories', 'websites', 'stock', 'variants', 'overrides'];
    // GET /V1/products shows these whatever the attribute set.
    private const IN_ANY_SET = ['name', 'price', 'status', 'visibility', 'weight'];

    public function __construct(
        private readonly ProductResource $products,
        private readonly Config $eav,
        private readonly StoreManagerInterface $stores,
        private readonly StoredValues $stored,
        private readonly StockLevels $stock,
    ) {
    }

    /**
     * @param array<array<string, mixed>> $rows Of catalog_product_entity.
     * @param string[] $codes
     * @param string[] $parts
     * @return ListedProduct[]
     */
    public function of(array $rows, array $codes, array $parts): array
    {
        if (array_diff($parts, self::PARTS)) {
            throw new InputException(__('A search can include only %1.', implode(', ', self::PARTS)));
        }
        if (!$rows) {
            return [];
        }
        $has = array_fill_keys($parts, true) + array_fill_keys(self::PARTS, false);
        $ids = array_column($rows, 'entity_id');
        $links = array_column($rows, $this->products->getLinkField());
        $types = array_column($rows, 'type_id');
        $storeId = (int) $this->stores->getStore()->getId();

        $attributes = $this->attributes(in_array('bundle', $types) ? [...$codes, 'price_type', 'weight_type'] : $codes);
        $stored = $this->stored->read($attributes, $links, [Store::DEFAULT_STORE_ID, $storeId]);
        $ofViews = $has['overrides'] && !$storeId ? $this->stored->read($attributes, $links, null) : [];
        $inSets = $this->codesBySet($attributes);
        $categories = $has['categories'] ? $this->categories($ids) : [];
        $websites = $has['websites'] ? $this->websites($ids) : [];
        $variants = $has['variants'] && in_array('configurable', $types) ? $this->variants($links) : [];
        $levels = $has['stock'] ? $this->levels($ids) : [];

        $items = [];
        foreach ($rows as $index => $row) {
            [$id, $link] = [$ids[$index], $links[$index]];
            $own = $storeId ? $stored[$link][$storeId] ?? [] : [];
            $overridden = array_keys(array_merge($own, ...$ofViews[$link] ?? []));
            $values = $own + ($stored[$link][Store::DEFAULT_STORE_ID] ?? []);
            $values = array_intersect_key($values, ($inSets[$row['attribute_set_id']] ?? []) + $inSets['any']);
            $values = $this->ofParent($row['type_id'], $values) + $values + array_diff_key($row, $attributes);
            $items[] = new ListedProduct(
                (int) $id,
                $row['sku'],
                $row['type_id'],
                (int) $row['attribute_set_id'],
                array_map(fn (string $code) => $values[$code] ?? null, $codes),
                $has['categories'] ? array_column($categories[$id] ?? [], 'category_id') : null,
                $has['categories'] ? array_column($categories[$id] ?? [], 'position') : null,
                $has['websites'] ? array_column($websites[$id] ?? [], 'website_id') : null,
                $has['variants'] ? array_column($variants[$link] ?? [], 'product_id') : null,
                $has['overrides'] ? array_values(array_intersect($codes, $overridden)) : null,
                $has['stock'] ? (float) $levels[$id][0]['quantity'] : null,
                $has['stock'] ? (bool) $levels[$id][0]['in_stock'] : null,
            );
        }
        return $items;
    }

    /**
     * What the product's type answers in place of a stored value.
     *
     * @param array<string, string|null> $values
     * @return array<string, string>
     */
    private function ofParent(string $type, array $values): array
    {
        $isBundle = $type === 'bundle';
        $isDerived = [
            'price' => $type === 'configurable' || ($isBundle && empty($values['price_type'])),
            'weight' => $isBundle && empty($values['weight_type']),
        ];
        return array_fill_keys(array_keys(array_filter($isDerived)), '0');
    }

    /**
     * @param string[] $codes
     * @return array<string, Attribute> Those that exist and are not columns of the product's own row.
     */
    private function attributes(array $codes): array
    {
        $attributes = [];
        foreach ($codes as $code) {
            $attribute = $this->eav->getAttribute(Product::ENTITY, $code);
            if ($attribute->getId() && !$attribute->isStatic()) {
                $attributes[$code] = $attribute;
            }
        }
        return $attributes;
    }

    /**
     * A product keeps the values of a set that it has left, and Magento hides them.
     *
     * @param array<string, Attribute> $attributes
     * @return array<int|string, array<string, mixed>> Codes as keys, by the set's id and for `any`.
     */
    private function codesBySet(array $attributes): array
    {
        $codes = array_flip(array_map(fn (Attribute $attribute) => (int) $attribute->getId(), $attributes));
        $select = $this->select('eav_entity_attribute', ['attribute_set_id', 'attribute_id'])
            ->where('attribute_id IN (?)', array_keys($codes));
        $sets = ['any' => array_flip(self::IN_ANY_SET)];
        foreach ($codes ? $select->query()->fetchAll() : [] as $row) {
            $sets[$row['attribute_set_id']][$codes[$row['attribute_id']]] = true;
        }
        return $sets;
    }

    private function categories(array $ids): array
    {
        $select = $this->select('catalog_category_product', ['product_id', 'category_id', 'position']);
        return $this->grouped($select->where('product_id IN (?)', $ids, \Zend_Db::INT_TYPE));
    }

    private function websites(array $ids): array
    {
        $select = $this->select('catalog_product_website', ['product_id', 'website_id']);
        return $this->grouped($select->where('product_id IN (?)', $ids, \Zend_Db::INT_TYPE)->order('website_id'));
    }

    /**
     * Magento offers no variant that has a required custom option.
     */
    private function variants(array $links): array
    {
        $select = $this->select('catalog_product_super_link', ['parent_id', 'product_id'])
            ->join(['child' => $this->products->getEntityTable()], 'child.entity_id = e.product_id', [])
            ->where('child.required_options = 0');
        return $this->grouped($select->where('e.parent_id IN (?)', $links, \Zend_Db::INT_TYPE));
    }

    private function levels(array $ids): array
    {
        $select = $this->select('catalog_product_entity', [
            'entity_id',
            'quantity' => new \Zend_Db_Expr($this->stock->quantity()),
            'in_stock' => new \Zend_Db_Expr($this->stock->inStock()),
        ]);
        return $this->grouped($select->where('e.entity_id IN (?)', $ids, \Zend_Db::INT_TYPE));
    }

    private function select(string $table, array $columns): Select
    {
        return $this->products->getConnection()->select()->from(['e' => $this->products->getTable($table)], $columns);
    }

    /**
     * @return array<int, array<array<string, string>>> The rows by their first column.
     */
    private function grouped(Select $select): array
    {
        $groups = [];
        foreach ($select->query()->fetchAll() as $row) {
            $groups[current($row)][] = $row;
        }
        return $groups;
    }
}
