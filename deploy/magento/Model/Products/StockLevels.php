<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Products;

use Magento\CatalogInventory\Api\StockConfigurationInterface;
use Magento\Framework\App\ResourceConnection;
use Storehand\Companion\Model\OptionalModules;

/**
 * SQL for what is on hand of the product `e`, at all sources together and before open orders.
 */
class StockLevels
{
    public function __construct(
        private readonly ResourceConnection $resource,
        private readonly StockConfigurationInterface $configuration,
        private readonly OptionalModules $modules,
    ) {
    }

    public function quantity(): string
    {
        $sum = $this->hasSources() ? $this->ofSources('SUM(quantity)') : $this->ofItem('qty');
        return "COALESCE($sum, 0)";
    }

    /**
     * 1 or 0. Backorders, or stock that is not managed, keep a product with nothing on hand in stock.
     */
    public function inStock(): string
    {
        $backorders = $this->setting('backorders', (int) $this->configuration->getBackorders());
        $managed = $this->setting('manage_stock', (int) $this->configuration->getManageStock());
        [$canShip, $isMarked] = $this->hasSources()
            ? [$this->ofSources('MAX(status AND quantity > 0)'), $this->ofSources('MAX(status)')]
            : [$this->ofItem('is_in_stock AND qty > 0'), $this->ofItem('is_in_stock')];
        return "COALESCE($canShip OR ($backorders AND $isMarked) OR NOT $managed, 0)";
    }

    private function hasSources(): bool
    {
        return $this->modules->has('Magento_InventoryApi');
    }

    private function setting(string $column, int $configured): string
    {
        return $this->ofItem("IF(use_config_$column, $configured, $column)");
    }

    private function ofSources(string $expression): string
    {
        return "(SELECT $expression FROM {$this->table('inventory_source_item')} WHERE sku = e.sku)";
    }

    private function ofItem(string $expression): string
    {
        $items = $this->table('cataloginventory_stock_item');
        return "(SELECT $expression FROM $items WHERE product_id = e.entity_id AND stock_id = 1)";
    }

    private function table(string $name): string
    {
        return $this->resource->getConnection()->quoteIdentifier($this->resource->getTableName($name));
    }
}
