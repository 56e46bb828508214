<?php

declare(strict_types=1);

namespace Storehand\Companion\Model;

use Magento\Framework\App\ResourceConnection;
use Magento\Framework\DB\Adapter\AdapterInterface;
use Magento\Framework\Exception\InputException;
use Storehand\Companion\Api\OrderExportInterface;

class OrderExport implements OrderExportInterface
{
    private const MOST = 1000;
    private const WALKS = [
        'newest_first' => ['created_at', '<', 'DESC'],
        'by_last_change' => ['updated_at', '>', 'ASC'],
    ];
    private const ORDER = [
        'entity_id', 'increment_id', 'created_at', 'updated_at', 'store_id', 'state', 'status',
        'base_currency_code', 'customer_email', 'customer_is_guest', 'customer_group_id', 'coupon_code',
        'shipping_method', 'base_subtotal', 'base_discount_amount', 'base_tax_amount', 'base_shipping_amount',
        'base_grand_total', 'base_total_invoiced', 'base_total_refunded',
    ];
    private const LINE = [
        'item_id', 'parent_item_id', 'product_id', 'product_type', 'sku', 'name', 'qty_ordered', 'qty_canceled',
        'base_cost', 'base_row_total', 'base_discount_amount', 'base_discount_tax_compensation_amount',
        'base_amount_refunded', 'base_discount_refunded', 'base_discount_tax_compensation_refunded',
    ];
    private const CREDIT_MEMO = ['created_at', 'state', 'base_grand_total'];

    public function __construct(private readonly ResourceConnection $resource)
    {
    }

    public function getPage(string $walk, int $limit, ?string $afterTime = null, int $afterId = 0): string
    {
        if (!isset(self::WALKS[$walk]) || $limit < 1 || $limit > self::MOST) {
            throw new InputException(
                __('The walk is one of %1, and the limit 1 to %2.', implode(', ', array_keys(self::WALKS)), self::MOST)
            );
        }
        $orders = $this->orders($walk, $limit, $afterTime, $afterId);
        $ids = array_keys($orders);
        foreach ($this->rowsOf($ids, 'sales_order_item', 'order_id', self::LINE) as $row) {
            $orders[$row['owner']]['items'][] = $row;
        }
        foreach ($this->rowsOf($ids, 'sales_creditmemo', 'order_id', self::CREDIT_MEMO) as $row) {
            $orders[$row['owner']]['credit_memos'][] = $row;
        }
        foreach ($this->rowsOf($ids, 'sales_order_address', 'parent_id', ['address_type', 'country_id']) as $row) {
            $orders[$row['owner']][$row['address_type'] . '_country'] ??= $row['country_id'];
        }
        foreach ($this->rowsOf($ids, 'sales_order_payment', 'parent_id', ['method']) as $row) {
            $orders[$row['owner']]['payment_method'] ??= $row['method'];
        }
        return json_encode(array_values($orders), JSON_THROW_ON_ERROR | JSON_INVALID_UTF8_SUBSTITUTE);
    }

    /** @return array<int, array<string, mixed>> by id */
    private function orders(string $walk, int $limit, ?string $afterTime, int $afterId): array
    {
        [$column, $beyond, $direction] = self::WALKS[$walk];
        $select = $this->connection()->select()
            ->from($this->resource->getTableName('sales_order', 'sales'), self::ORDER)
            ->order(["$column $direction", "entity_id $direction"])
            ->limit($limit);
        $values = [];
        if ($afterTime !== null) {
            $select->where("$column $beyond= :upTo")->where("$column $beyond :time OR entity_id $beyond :id");
            $values = ['upTo' => $afterTime, 'time' => $afterTime, 'id' => $afterId];
        }
        return array_map(
            static fn (array $order): array => $order + ['items' => [], 'credit_memos' => []],
            $this->connection()->fetchAssoc($select, $values)
        );
    }

    /**
     * @param int[] $orderIds
     * @param string[] $columns
     * @return array<array<string, mixed>> each with its order's id as `owner`
     */
    private function rowsOf(array $orderIds, string $table, string $link, array $columns): array
    {
        $select = $this->connection()->select()
            ->from($this->resource->getTableName($table, 'sales'), ['owner' => $link] + $columns)
            ->where("$link IN (?)", $orderIds, \Zend_Db::INT_TYPE);
        return $orderIds ? $this->connection()->fetchAll($select) : [];
    }

    private function connection(): AdapterInterface
    {
        return $this->resource->getConnection('sales');
    }
}
