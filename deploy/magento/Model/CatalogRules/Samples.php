<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\CatalogRules;

use Magento\Catalog\Model\Product;
use Magento\Catalog\Model\ResourceModel\Product\CollectionFactory;
use Magento\CatalogRule\Model\Indexer\ProductPriceCalculator;
use Magento\Store\Model\Store;
use Storehand\Companion\Api\Data\CatalogRules\Rule;
use Storehand\Companion\Api\Data\CatalogRules\SamplePrice;
use Storehand\Companion\Model\OptionalModules;

/**
 * A few products' prices with the rules as they are, and with one of them changed.
 */
class Samples
{
    private const MOST_TRIED = 40;
    private const MOST_SHOWN = 5;

    public function __construct(
        private readonly OptionalModules $modules,
        private readonly Matcher $matcher,
        private readonly CollectionFactory $products,
    ) {
    }

    /**
     * @param Rule[] $running
     * @param int[] $productIds
     * @return SamplePrice[] Those that change come first.
     */
    public function of(Rule $draft, array $running, array $productIds, Store $store, string $day): array
    {
        $step = max(1, (int) ceil(count($productIds) / self::MOST_TRIED));
        $tried = array_column(array_chunk($productIds, $step), 0);
        $websiteId = (int) $store->getWebsiteId();
        $applies = fn (Rule $rule): bool => $rule->getIsActive()
            && ($rule->getFromDate() ?: $day) <= $day
            && ($rule->getToDate() ?: $day) >= $day
            && in_array($websiteId, $rule->getWebsiteIds(), true)
            && in_array(min($draft->getCustomerGroupIds()), $rule->getCustomerGroupIds(), true);
        $withMatches = fn (Rule $rule): array => [$rule, array_filter(
            $this->matcher->amongOrNone($rule, $tried),
            fn (array $websiteIds) => in_array($websiteId, $websiteIds, true)
        )];

        $before = array_map($withMatches, array_filter($running, $applies));
        $after = array_filter($before, fn (array $each) => $each[0]->getRuleId() !== $draft->getRuleId());
        if ($applies($draft)) {
            $after[] = $withMatches($draft);
        }
        $place = fn (array $each): array => [$each[0]->getSortOrder(), $each[0]->getRuleId() ?? PHP_INT_MAX];
        usort($after, fn (array $one, array $other) => $place($one) <=> $place($other));

        $samples = [];
        foreach ($tried ? $this->load($tried, $store) : [] as $product) {
            $prices = [$this->price($product, $before, $day), $this->price($product, $after, $day)];
            $samples[] = new SamplePrice($product->getSku(), ...$prices);
        }
        $stays = fn (SamplePrice $sample): bool => $sample->getBefore() === $sample->getAfter();
        usort($samples, fn (SamplePrice $one, SamplePrice $other) => $stays($one) <=> $stays($other));
        return array_slice($samples, 0, self::MOST_SHOWN);
    }

    /** @return Product[] */
    private function load(array $ids, Store $store): array
    {
        return $this->products->create()
            ->setStore($store)
            ->setFlag('has_stock_status_filter', true)
            ->addWebsiteFilter([$store->getWebsiteId()])
            ->addIdFilter($ids)
            ->addAttributeToSelect(['price', 'special_price', 'special_from_date', 'special_to_date'])
            ->setOrder('entity_id', 'ASC')
            ->getItems();
    }

    /** Each rule works on what the one before has left, and the result competes with the special price. */
    private function price(Product $product, array $rules, string $day): float
    {
        $price = (float) $product->getPrice();
        foreach ($rules as [$rule, $matches]) {
            if (isset($matches[$product->getId()])) {
                $price = (float) $this->modules->get(ProductPriceCalculator::class)->calculate([
                    'default_price' => $price,
                    'action_operator' => $rule->getSimpleAction(),
                    'action_amount' => $rule->getDiscountAmount(),
                ]);
                if ($rule->getStopRulesProcessing()) {
                    break;
                }
            }
        }
        return min($price, $this->specialPrice($product, $day) ?? $price);
    }

    private function specialPrice(Product $product, string $day): ?float
    {
        $special = (float) $product->getSpecialPrice();
        $first = substr($product->getSpecialFromDate() ?: $day, 0, 10);
        $last = substr($product->getSpecialToDate() ?: $day, 0, 10);
        if (!$special || $day < $first || $day > $last) {
            return null;
        }
        return $product->getTypeId() === 'bundle' ? round($product->getPrice() * $special / 100, 2) : $special;
    }
}
