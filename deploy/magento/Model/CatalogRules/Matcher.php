<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\CatalogRules;

use Magento\CatalogRule\Model\Rule as RuleModel;
use Magento\Framework\Exception\LocalizedException;
use Storehand\Companion\Api\Data\CatalogRules\Rule;
use Storehand\Companion\Model\OptionalModules;

/**
 * Asks Magento which products a rule covers, as its indexer does.
 */
class Matcher
{
    public function __construct(private readonly OptionalModules $modules, private readonly RulePlugin $plugin)
    {
    }

    /**
     * @param int[] $productIds
     * @return array<int, int[]> For each of them that matches, the websites in which it does.
     */
    public function among(Rule $rule, array $productIds): array
    {
        if (!$productIds) {
            return [];
        }
        $model = $this->modules->create(RuleModel::class)->addData([
            'conditions_serialized' => $rule->getConditionsSerialized(),
            'website_ids' => $rule->getWebsiteIds(),
        ]);
        $model->setProductsFilter($productIds);
        $verdicts = $this->plugin->withVariants($model->getMatchingProductIds(...));
        return array_filter(array_map(
            fn (array $byWebsite) => array_intersect($rule->getWebsiteIds(), array_keys(array_filter($byWebsite))),
            array_intersect_key($verdicts, array_flip($productIds))
        ));
    }

    /** The same for a stored rule. If Magento cannot evaluate it, that must not stand in the way of a repair. */
    public function amongOrNone(Rule $rule, array $productIds): array
    {
        try {
            return $this->among($rule, $productIds);
        } catch (LocalizedException) {
            return [];
        }
    }
}
