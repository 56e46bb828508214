<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\CatalogRules;

use Magento\CatalogRule\Api\CatalogRuleRepositoryInterface;
use Magento\CatalogRule\Model\Indexer\Rule\RuleProductProcessor;
use Magento\CatalogRule\Model\ResourceModel\Rule\Collection;
use Magento\CatalogRule\Model\Rule as RuleModel;
use Magento\Framework\Api\SearchCriteriaInterface;
use Magento\Framework\DataObject;
use Magento\Framework\Exception\NoSuchEntityException;
use Storehand\Companion\Api\CatalogRulesInterface;
use Storehand\Companion\Api\Data\CatalogRules\Rule;
use Storehand\Companion\Api\Data\CatalogRules\RuleList;
use Storehand\Companion\Model\Content\Listing;
use Storehand\Companion\Model\OptionalModules;

class Rules implements CatalogRulesInterface
{
    private const SEARCHABLE = ['rule_id', 'name', 'is_active', 'from_date', 'to_date', 'sort_order'];

    public function __construct(
        private readonly OptionalModules $modules,
        private readonly Listing $listing,
        private readonly Conditions $conditions,
        private readonly Drafts $drafts,
    ) {
    }

    public function getList(SearchCriteriaInterface $searchCriteria): RuleList
    {
        $collection = $this->modules->create(Collection::class);
        $this->listing->apply($searchCriteria, $collection, self::SEARCHABLE);
        return new RuleList($this->shown($collection), $collection->getSize());
    }

    public function get(int $id): Rule
    {
        return $this->shown($this->modules->create(Collection::class)->addFieldToFilter('rule_id', $id))[0]
            ?? throw NoSuchEntityException::singleField('rule_id', $id);
    }

    /**
     * Those that are active and do not end before this day, in the order in which Magento applies them.
     *
     * @return Rule[]
     */
    public function running(string $day, int $limit): array
    {
        return $this->shown(
            $this->modules->create(Collection::class)
                ->addFieldToFilter('is_active', 1)
                ->addFieldToFilter('to_date', [['null' => true], ['gteq' => $day]])
                ->setOrder('sort_order', 'ASC')
                ->setOrder('rule_id', 'ASC')
                ->setPageSize($limit)
        );
    }

    public function create(Rule $rule): Rule
    {
        return $this->save($this->modules->create(RuleModel::class), $this->drafts->of($rule, null));
    }

    public function update(int $ruleId, Rule $rule): Rule
    {
        $draft = $this->drafts->of($rule, $this->get($ruleId));
        return $this->save($this->modules->get(CatalogRuleRepositoryInterface::class)->get($ruleId), $draft);
    }

    public function delete(int $id): bool
    {
        return $this->modules->get(CatalogRuleRepositoryInterface::class)->deleteById($id);
    }

    private function save(DataObject $model, Rule $draft): Rule
    {
        $changesPrices = $model->getIsActive() || $draft->getIsActive();
        $model->addData([
            'name' => $draft->getName(),
            'description' => $draft->getDescription(),
            'is_active' => (int) $draft->getIsActive(),
            'from_date' => $draft->getFromDate() ?: null,
            'to_date' => $draft->getToDate() ?: null,
            'website_ids' => $draft->getWebsiteIds(),
            'customer_group_ids' => $draft->getCustomerGroupIds(),
            'simple_action' => $draft->getSimpleAction(),
            'discount_amount' => $draft->getDiscountAmount(),
            'sort_order' => $draft->getSortOrder(),
            'stop_rules_processing' => (int) $draft->getStopRulesProcessing(),
            'conditions_serialized' => $draft->getConditionsSerialized(),
            RulePlugin::EXACT_CONDITIONS => $draft->getConditionsSerialized(),
        ]);
        $saved = $this->modules->get(CatalogRuleRepositoryInterface::class)->save($model);
        if ($changesPrices) {
            $this->modules->get(RuleProductProcessor::class)->markIndexerAsInvalid();
        }
        return $this->get((int) $saved->getRuleId());
    }

    /** @return Rule[] */
    private function shown(iterable $models): array
    {
        $rules = [];
        foreach ($models as $model) {
            $tree = (string) $model->getData('conditions_serialized');
            $tree = in_array($tree, ['', '[]', 'null'], true) ? $this->conditions->none() : $tree;
            $rules[] = new Rule([
                'rule_id' => (int) $model->getRuleId(),
                'name' => (string) $model->getName(),
                'description' => $model->getDescription() ?: null,
                'is_active' => (bool) $model->getIsActive(),
                'from_date' => $model->getFromDate(),
                'to_date' => $model->getToDate(),
                'website_ids' => $this->ids($model->getData('website_ids')),
                'customer_group_ids' => $this->ids($model->getData('customer_group_ids')),
                'simple_action' => (string) $model->getSimpleAction(),
                'discount_amount' => (float) $model->getDiscountAmount(),
                'sort_order' => (int) $model->getSortOrder(),
                'stop_rules_processing' => (bool) $model->getStopRulesProcessing(),
                'conditions_serialized' => $tree,
                'unknown_conditions' => $this->conditions->unknownTypes($tree) ?: null,
            ]);
        }
        return $rules;
    }

    /** @return int[] */
    private function ids(?array $stored): array
    {
        $ids = array_map('intval', $stored ?? []);
        sort($ids);
        return $ids;
    }
}
