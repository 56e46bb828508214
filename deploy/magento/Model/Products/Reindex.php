<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Products;

use Magento\Catalog\Model\Indexer\Product\Flat\State as FlatState;
use Magento\Catalog\Model\Product;
use Magento\Framework\App\CacheInterface;
use Magento\Framework\App\ResourceConnection;
use Magento\Framework\Event\ManagerInterface;
use Magento\Framework\Exception\InputException;
use Magento\Framework\Indexer\CacheContextFactory;
use Magento\Framework\Indexer\ConfigInterface;
use Magento\Framework\Indexer\IndexerInterface;
use Magento\Indexer\Model\IndexerFactory;
use Storehand\Companion\Api\ProductReindexInterface;

class Reindex implements ProductReindexInterface
{
    private const MOST_PRODUCTS = 500;
    private const CHANGES = ['prices', 'stock', 'categories', 'attributes'];
    // Each after those that it reads, with the changes that concern it.
    private const INDEXERS = [
        'cataloginventory_stock' => ['stock', 'attributes'],
        'inventory' => ['stock', 'attributes'],
        'catalog_product_category' => ['categories', 'attributes'],
        'catalog_product_attribute' => ['stock', 'attributes'],
        'catalogrule_product' => ['prices', 'categories', 'attributes'],
        'catalog_product_price' => self::CHANGES,
        'catalog_product_flat' => ['prices', 'attributes'],
        'catalogsearch_fulltext' => self::CHANGES,
    ];

    public function __construct(
        private readonly ProductTable $table,
        private readonly ConfigInterface $installed,
        private readonly IndexerFactory $indexers,
        private readonly FlatState $flat,
        private readonly ResourceConnection $resource,
        private readonly CacheContextFactory $cacheContexts,
        private readonly CacheInterface $cache,
        private readonly ManagerInterface $events,
    ) {
    }

    public function reindex(array $skus, array $changed): array
    {
        ProductTable::insistOnAtMost(self::MOST_PRODUCTS, $skus);
        if (!$changed || array_diff($changed, self::CHANGES)) {
            throw new InputException(__('Give one or more of %1.', implode(', ', self::CHANGES)));
        }
        $products = $this->table->find($skus);
        if (!$products) {
            return [];
        }
        $ids = array_map('intval', array_column($products, 'entity_id'));
        $ran = [];
        foreach (array_intersect_key(self::INDEXERS, $this->installed->getIndexers()) as $id => $concerns) {
            if (!array_intersect($concerns, $changed)) {
                continue;
            }
            // Not from the registry, whose indexers each run their dependants: search would be rebuilt three times.
            $indexer = $this->indexers->create()->load($id);
            $rows = $id === 'inventory' ? $this->sourceItemIds(array_column($products, 'sku')) : $ids;
            if ($rows && $this->isFree($indexer)) {
                $indexer->reindexList($rows);
                $ran[] = $id;
            }
        }
        $this->purge([...$ids, ...$this->table->parentsOf($ids)]);
        return $ran;
    }

    /**
     * Where cron is at work on an index, its change log already holds these products.
     */
    private function isFree(IndexerInterface $indexer): bool
    {
        if ($indexer->getId() === FlatState::INDEXER_ID && !$this->flat->isFlatEnabled()) {
            return false;
        }
        return !$indexer->isScheduled() || !($indexer->isWorking() || $indexer->getView()->isWorking());
    }

    /**
     * @param string[] $skus
     * @return int[]
     */
    private function sourceItemIds(array $skus): array
    {
        $connection = $this->resource->getConnection();
        $select = $connection->select()
            ->from($this->resource->getTableName('inventory_source_item'), 'source_item_id')
            ->where('sku IN (?)', $skus);
        return array_map('intval', $connection->fetchCol($select));
    }

    /**
     * @param int[] $ids
     */
    private function purge(array $ids): void
    {
        $context = $this->cacheContexts->create();
        $context->registerEntities(Product::CACHE_TAG, $ids);
        $this->cache->clean($context->getIdentities());
        $this->events->dispatch('clean_cache_by_tags', ['object' => $context]);
    }
}
