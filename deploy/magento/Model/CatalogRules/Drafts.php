<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\CatalogRules;

use DateTimeImmutable;
use Magento\CatalogRule\Model\Rule as RuleModel;
use Magento\Customer\Api\GroupRepositoryInterface;
use Magento\Framework\DataObject;
use Magento\Framework\Exception\InputException;
use Magento\Store\Api\WebsiteRepositoryInterface;
use Storehand\Companion\Api\Data\CatalogRules\Rule;
use Storehand\Companion\Model\Content\Emoji;
use Storehand\Companion\Model\OptionalModules;

/**
 * Works out the rule that a request asks for, and refuses one that the admin panel would.
 */
class Drafts
{
    private const BLANK = [
        'name' => '',
        'is_active' => false,
        'website_ids' => [],
        'customer_group_ids' => [],
        'discount_amount' => 0.0,
        'sort_order' => 0,
        'stop_rules_processing' => false,
    ];
    private const LONGEST_NAME = 255;

    public function __construct(
        private readonly OptionalModules $modules,
        private readonly Conditions $conditions,
        private readonly Emoji $emoji,
        private readonly WebsiteRepositoryInterface $websites,
        private readonly GroupRepositoryInterface $groups,
    ) {
    }

    public function of(Rule $edits, ?Rule $stored): Rule
    {
        $given = array_filter($edits->__toArray(), fn (mixed $value) => $value !== null);
        $rule = new Rule(
            ['rule_id' => $stored?->getRuleId()]
            + $given
            + ($stored?->__toArray() ?? self::BLANK + ['conditions_serialized' => $this->conditions->none()])
        );
        if ($edits->getConditionsSerialized() !== null) {
            $this->conditions->check($edits->getConditionsSerialized(), $stored?->getConditionsSerialized());
        }
        // A faulty rule can always be switched off.
        if (!$stored || array_diff_key($given, ['rule_id' => null]) !== ['is_active' => false]) {
            $this->check($rule);
        }
        return $rule;
    }

    private function check(Rule $rule): void
    {
        if (trim($rule->getName()) === '' || mb_strlen($rule->getName()) > self::LONGEST_NAME) {
            throw new InputException(__('A rule needs a name of up to %1 characters.', self::LONGEST_NAME));
        }
        $this->emoji->refuseIfLost('catalogrule', 'name', $rule->getName() . $rule->getDescription());
        if ($rule->getSortOrder() < 0) {
            throw new InputException(__('The priority must be 0 or greater.'));
        }
        foreach ([$rule->getFromDate(), $rule->getToDate()] as $day) {
            if (($day ?? '') !== '' && !$this->isDay($day)) {
                throw new InputException(__('"%1" is not a date such as 2026-03-31.', $day));
            }
        }
        $problems = $this->modules->create(RuleModel::class)->validateData(new DataObject($rule->__toArray()));
        if ($problems !== true) {
            throw new InputException(__('%1', implode(' ', $problems)));
        }
        // Each throws for an id that does not exist.
        array_map($this->websites->getById(...), $rule->getWebsiteIds());
        array_map($this->groups->getById(...), $rule->getCustomerGroupIds());
    }

    private function isDay(string $text): bool
    {
        return preg_match('/^\d{4}-\d\d-\d\d$/D', $text)
            && DateTimeImmutable::createFromFormat('Y-m-d', $text)->format('Y-m-d') === $text;
    }
}
