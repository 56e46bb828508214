<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\CatalogRules;

use Magento\Catalog\Model\Indexer\Product\Price\Processor as PriceIndexer;
use Magento\Catalog\Model\ResourceModel\Product\CollectionFactory;
use Magento\CatalogRule\Model\Flag;
use Magento\CatalogRule\Model\Indexer\Rule\RuleProductProcessor;
use Magento\Framework\App\ResourceConnection;
use Magento\Framework\Exception\LocalizedException;
use Storehand\Companion\Api\CatalogRuleIndexInterface;
use Storehand\Companion\Api\Data\CatalogRules\IndexState;
use Storehand\Companion\Model\OptionalModules;

class Index implements CatalogRuleIndexInterface
{
    private const MOST_PRODUCTS_AT_ONCE = 5000;
    private const CRON_JOB = 'indexer_reindex_all_invalid';

    public function __construct(
        private readonly OptionalModules $modules,
        private readonly RulePlugin $plugin,
        private readonly PriceIndexer $priceIndexer,
        private readonly CollectionFactory $products,
        private readonly ResourceConnection $resource,
    ) {
    }

    public function getState(): IndexState
    {
        $indexer = $this->modules->get(RuleProductProcessor::class)->getIndexer();
        // Once this request has saved the state, it holds a timestamp, on which getLatestUpdated() fails.
        $updated = $indexer->getState()->getUpdated();
        return new IndexState(
            status: $indexer->getStatus(),
            scheduled: $indexer->isScheduled(),
            updatedAt: is_int($updated) ? gmdate('Y-m-d H:i:s', $updated) : $updated,
            secondsSinceCron: $this->secondsSinceCron(),
            productCount: $this->products->create()->getSize(),
            mostProductsAtOnce: self::MOST_PRODUCTS_AT_ONCE,
        );
    }

    public function apply(bool $now = false): IndexState
    {
        if ($now) {
            $this->rebuild();
        } else {
            $this->modules->get(RuleProductProcessor::class)->markIndexerAsInvalid();
        }
        // This is the admin panel's notice that rules are waiting to be applied.
        $this->modules->create(Flag::class)->loadSelf()->setState(0)->save();
        return $this->getState();
    }

    private function rebuild(): void
    {
        $state = $this->getState();
        if ($state->getProductCount() > self::MOST_PRODUCTS_AT_ONCE) {
            throw new LocalizedException(
                __('With more than %1 products, only cron can apply the rules.', self::MOST_PRODUCTS_AT_ONCE)
            );
        }
        if ($state->getStatus() === 'working') {
            throw new LocalizedException(__('The rule index is being rebuilt. Try again when that is over.'));
        }
        $before = $this->rulePrices();
        $this->plugin->withVariants($this->modules->get(RuleProductProcessor::class)->reindexAll(...));
        $after = $this->rulePrices();
        // Lists and search read the price index, which copies from the rule index.
        if ($changed = array_keys(array_diff_assoc($before, $after) + array_diff_assoc($after, $before))) {
            $this->priceIndexer->reindexList($changed, true);
        }
    }

    /** @return array<int, string> A checksum of each product's rule prices. */
    private function rulePrices(): array
    {
        $connection = $this->resource->getConnection();
        $checksum = 'SUM(CRC32(CONCAT_WS(0x20, rule_date, website_id, customer_group_id, rule_price)))';
        return $connection->fetchPairs(
            $connection->select()
                ->from($this->resource->getTableName('catalogrule_product_price'), ['product_id'])
                ->columns(new \Zend_Db_Expr($checksum))
                ->group('product_id')
        );
    }

    private function secondsSinceCron(): ?int
    {
        if (!$this->modules->has('Magento_Cron')) {
            return null;
        }
        $connection = $this->resource->getConnection();
        $last = $connection->fetchOne(
            $connection->select()
                ->from($this->resource->getTableName('cron_schedule'), ['MAX(finished_at)'])
                ->where('job_code = ?', self::CRON_JOB)
                ->where('status = ?', 'success')
        );
        return $last ? max(0, time() - strtotime("$last UTC")) : null;
    }
}
