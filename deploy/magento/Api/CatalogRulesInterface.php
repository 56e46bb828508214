<?php

declare(strict_types=1);

namespace Storehand\Companion\Api;

use Magento\Framework\Api\SearchCriteriaInterface;
use Storehand\Companion\Api\Data\CatalogRules\Rule;
use Storehand\Companion\Api\Data\CatalogRules\RuleList;

/**
 * Catalog price rules. A change to an active rule marks the rule index as invalid, as "Save and Apply" does.
 *
 * @api
 */
interface CatalogRulesInterface
{
    /**
     * Search the rules, 300 at most at a time.
     *
     * @param \Magento\Framework\Api\SearchCriteriaInterface $searchCriteria
     * @return \Storehand\Companion\Api\Data\CatalogRules\RuleList
     */
    public function getList(SearchCriteriaInterface $searchCriteria): RuleList;

    /**
     * One rule.
     *
     * @param int $id
     * @return \Storehand\Companion\Api\Data\CatalogRules\Rule
     */
    public function get(int $id): Rule;

    /**
     * Create a rule.
     *
     * @param \Storehand\Companion\Api\Data\CatalogRules\Rule $rule
     * @return \Storehand\Companion\Api\Data\CatalogRules\Rule
     */
    public function create(Rule $rule): Rule;

    /**
     * Change the fields that are given.
     *
     * @param int $ruleId
     * @param \Storehand\Companion\Api\Data\CatalogRules\Rule $rule
     * @return \Storehand\Companion\Api\Data\CatalogRules\Rule
     */
    public function update(int $ruleId, Rule $rule): Rule;

    /**
     * Delete a rule.
     *
     * @param int $id
     * @return bool
     */
    public function delete(int $id): bool;
}
