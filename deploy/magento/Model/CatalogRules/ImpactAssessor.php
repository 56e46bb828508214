<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\CatalogRules;

use Magento\Catalog\Model\ResourceModel\Product\CollectionFactory;
use Magento\Framework\Exception\InputException;
use Magento\Framework\Stdlib\DateTime\TimezoneInterface;
use Magento\Store\Model\Store;
use Magento\Store\Model\StoreManagerInterface;
use Storehand\Companion\Api\CatalogRuleImpactInterface;
use Storehand\Companion\Api\Data\CatalogRules\Impact;
use Storehand\Companion\Api\Data\CatalogRules\Overlap;
use Storehand\Companion\Api\Data\CatalogRules\Rule;

class ImpactAssessor implements CatalogRuleImpactInterface
{
    // Magento tests each candidate in PHP, some with a query, so a search stops once it has found this many.
    private const BATCH = 5000;
    private const MOST_RULES = 100;

    public function __construct(
        private readonly Rules $rules,
        private readonly Drafts $drafts,
        private readonly Matcher $matcher,
        private readonly Samples $samples,
        private readonly CollectionFactory $products,
        private readonly StoreManagerInterface $stores,
        private readonly TimezoneInterface $clock,
    ) {
    }

    public function assess(Rule $rule, array $skus = []): Impact
    {
        if (count($skus) > self::BATCH) {
            throw new InputException(__('Ask about %1 SKUs at most.', self::BATCH));
        }
        $stored = $rule->getRuleId() ? $this->rules->get($rule->getRuleId()) : null;
        $draft = $this->drafts->of($rule, $stored);
        $store = $this->firstStore($draft);
        $prices = $this->regularPrices($draft, $store);
        [$matching, $examined] = $this->search($this->matcher->among(...), $draft, array_keys($prices));
        $range = $examined < count($prices) ? $prices : array_intersect_key($prices, array_flip($matching));

        // Products that an edit drops change their price too.
        $dropped = $stored && $stored->getConditionsSerialized() !== $draft->getConditionsSerialized()
            ? array_diff($this->search($this->matcher->amongOrNone(...), $stored, array_keys($prices))[0], $matching)
            : [];
        $today = $this->clock->scopeDate($store)->format('Y-m-d');
        $running = $this->rules->running($today, self::MOST_RULES);
        $day = max($today, $draft->getFromDate() ?? '');
        return new Impact(
            matchCount: count($matching),
            examinedCount: $examined,
            catalogCount: count($prices),
            lowestPrice: $range ? min($range) : null,
            highestPrice: $range ? max($range) : null,
            matchingSkus: $this->matchingSkus($draft, $skus),
            overlaps: $this->overlaps($draft, $running, $matching),
            samples: $this->samples->of($draft, $running, [...$matching, ...$dropped], $store, $day),
        );
    }

    private function firstStore(Rule $rule): Store
    {
        if (!$rule->getWebsiteIds() || !$rule->getCustomerGroupIds()) {
            throw new InputException(__('The rule lacks a website or a customer group.'));
        }
        return $this->stores->getWebsite(min($rule->getWebsiteIds()))->getDefaultStore()
            ?? $this->stores->getDefaultStoreView();
    }

    /** @return array<int, float> By product id, for all that a rule could make cheaper. */
    private function regularPrices(Rule $rule, Store $store): array
    {
        $products = $this->products->create()
            ->setStore($store)
            ->addWebsiteFilter($rule->getWebsiteIds())
            ->addAttributeToFilter('type_id', ['nin' => ['configurable', 'grouped']])
            ->addAttributeToFilter('price', ['gt' => 0]);
        $prices = [];
        foreach ($products->getConnection()->query($products->getSelect()->order('e.entity_id')) as $row) {
            $prices[(int) $row['entity_id']] = (float) $row['price'];
        }
        return $prices;
    }

    /** @return array{int[], int} The products that match, and how many were examined. */
    private function search(callable $match, Rule $rule, array $productIds): array
    {
        [$matching, $examined] = [[], 0];
        while ($examined < count($productIds) && count($matching) < self::BATCH) {
            $batch = array_slice($productIds, $examined, self::BATCH);
            array_push($matching, ...array_keys($match($rule, $batch)));
            $examined += count($batch);
        }
        sort($matching);
        return [$matching, $examined];
    }

    /** @return string[] */
    private function matchingSkus(Rule $rule, array $skus): array
    {
        $rows = $skus ? $this->products->create()->addAttributeToFilter('sku', ['in' => $skus])->getData() : [];
        $byId = array_column($rows, 'sku', 'entity_id');
        return array_values(array_intersect_key($byId, $this->matcher->among($rule, array_keys($byId))));
    }

    /** @return Overlap[] */
    private function overlaps(Rule $draft, array $running, array $matching): array
    {
        $overlaps = [];
        foreach ($running as $other) {
            $shared = $other->getRuleId() === $draft->getRuleId() ? [] : $this->matcher->amongOrNone($other, $matching);
            if ($shared) {
                $overlaps[] = new Overlap($other, count($shared));
            }
        }
        return $overlaps;
    }
}
