<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Products;

use Magento\Catalog\Model\ResourceModel\Product as ProductResource;
use Magento\Framework\Exception\InputException;
use Magento\Framework\Exception\NoSuchEntityException;

/**
 * Rows of catalog_product_entity, for work that loading each product's model would make slow.
 *
 * A row's `link` is what its values refer to: its id, or on Adobe Commerce that of its current version.
 */
class ProductTable
{
    public function __construct(private readonly ProductResource $products)
    {
    }

    /**
     * Words its refusal as Magento's own input limits do, so that a client can split the list in the same way.
     *
     * @param mixed[] $list
     */
    public static function insistOnAtMost(int $most, array $list): void
    {
        if (count($list) > $most) {
            throw new InputException(
                __('Send at most %max entries, not %count.', ['max' => $most, 'count' => count($list)])
            );
        }
    }

    public static function key(string $sku): string
    {
        return mb_strtolower($sku);
    }

    /**
     * @param string[] $skus
     * @return array<string, array<string, string>> Those that exist, by key().
     */
    public function find(array $skus): array
    {
        $columns = ['entity_id', 'sku', 'type_id', 'attribute_set_id', 'link' => $this->products->getLinkField()];
        $connection = $this->products->getConnection();
        $select = $connection->select()
            ->from($this->products->getEntityTable(), $columns)
            ->where('sku IN (?)', array_values(array_unique($skus)));
        $rows = [];
        foreach ($skus ? $connection->fetchAll($select) : [] as $row) {
            $rows[self::key($row['sku'])] = $row;
        }
        return $rows;
    }

    /**
     * @return array<string, string>
     */
    public function get(string $sku): array
    {
        return current($this->find([$sku])) ?: throw new NoSuchEntityException(__('No product has this SKU.'));
    }

    /**
     * @param int[] $ids
     * @return int[] The configurable, grouped and bundle products that hold any of them.
     */
    public function parentsOf(array $ids): array
    {
        $connection = $this->products->getConnection();
        $select = $connection->select()
            ->distinct()
            ->from(['relation' => $this->products->getTable('catalog_product_relation')], [])
            ->join(
                ['parent' => $this->products->getEntityTable()],
                "parent.{$this->products->getLinkField()} = relation.parent_id",
                'entity_id'
            )
            ->where('relation.child_id IN (?)', $ids, \Zend_Db::INT_TYPE);
        return array_map('intval', $connection->fetchCol($select));
    }
}
