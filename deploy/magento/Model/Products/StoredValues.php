<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Products;

use Magento\Catalog\Model\ResourceModel\Eav\Attribute;
use Magento\Eav\Model\Config;
use Magento\Framework\App\ResourceConnection;
use Magento\Framework\DataObject;
use Magento\Store\Model\Store;
use Storehand\Companion\Api\Data\Products\ViewOverrides;

/**
 * The value tables of products and categories, in which an override is a row with a view's store id.
 *
 * Magento's own mass action cannot stand in for the writes here. It stores an empty value where an override
 * should go, and on a store with a single view it writes the default whatever scope it is given.
 */
class StoredValues
{
    public function __construct(private readonly ResourceConnection $resource, private readonly Config $eav)
    {
    }

    /**
     * @param Attribute[] $attributes None is static.
     * @param array<int|string> $links
     * @param int[]|null $storeIds Null for every view, without the default.
     * @return array<int, array<int, array<string, string|null>>> By link, store id and code.
     */
    public function read(array $attributes, array $links, ?array $storeIds): array
    {
        $connection = $this->resource->getConnection();
        $byTable = $values = [];
        foreach ($links ? $attributes : [] as $attribute) {
            $byTable[$attribute->getBackendTable()][$attribute->getId()] = $attribute;
        }
        foreach ($byTable as $table => $byId) {
            $link = current($byId)->getEntity()->getLinkField();
            $select = $connection->select()
                ->from($table, ['link' => $link, 'store_id', 'attribute_id', 'value'])
                ->where("$link IN (?)", $links, \Zend_Db::INT_TYPE)
                ->where('attribute_id IN (?)', array_keys($byId), \Zend_Db::INT_TYPE)
                ->where($storeIds ? 'store_id IN (?)' : 'store_id <> ?', $storeIds ?? Store::DEFAULT_STORE_ID);
            foreach ($connection->fetchAll($select) as $row) {
                $attribute = $byId[$row['attribute_id']];
                // A change of an attribute's scope leaves rows behind, which Magento no longer reads.
                if (!$row['store_id'] || !$attribute->isScopeGlobal()) {
                    $values[$row['link']][$row['store_id']][$attribute->getAttributeCode()] = $row['value'];
                }
            }
        }
        return $values;
    }

    /**
     * @return array<int, string[]> By store id, the codes that the view overrides.
     */
    public function overridden(string $entityType, int $attributeSetId, int $link): array
    {
        $attributes = array_filter(
            $this->eav->getEntityAttributes($entityType, new DataObject(['attribute_set_id' => $attributeSetId])),
            fn ($attribute) => !$attribute->isStatic()
        );
        return array_map('array_keys', $this->read($attributes, [$link], null)[$link] ?? []);
    }

    /**
     * @return ViewOverrides[]
     */
    public function overrides(string $entityType, int $attributeSetId, int $link): array
    {
        $codes = $this->overridden($entityType, $attributeSetId, $link);
        return array_map(fn (int $storeId) => new ViewOverrides($storeId, $codes[$storeId]), array_keys($codes));
    }

    /**
     * @param array<int, string|null> $values By link. Null removes the row.
     * @param int[] $storeIds
     */
    public function write(Attribute $attribute, array $values, array $storeIds): void
    {
        $connection = $this->resource->getConnection();
        $link = $attribute->getEntity()->getLinkField();
        $rows = [];
        foreach (array_filter($values, 'is_string') as $id => $value) {
            foreach ($storeIds as $storeId) {
                $rows[] = ['attribute_id' => $attribute->getId(), 'store_id' => $storeId, $link => $id]
                    + ['value' => $value];
            }
        }
        foreach (array_chunk($rows, 1000) as $chunk) {
            $connection->insertOnDuplicate($attribute->getBackendTable(), $chunk, ['value']);
        }
        if ($emptied = array_keys($values, null, true)) {
            $connection->delete(
                $attribute->getBackendTable(),
                ['attribute_id = ?' => $attribute->getId(), 'store_id IN (?)' => $storeIds, "$link IN (?)" => $emptied]
            );
        }
    }
}
