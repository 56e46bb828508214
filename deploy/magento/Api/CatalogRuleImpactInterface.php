<?php

declare(strict_types=1);

namespace Storehand\Companion\Api;

use Storehand\Companion\Api\Data\CatalogRules\Impact;
use Storehand\Companion\Api\Data\CatalogRules\Rule;

/**
 * Tries a catalog price rule on the catalogue, and saves nothing.
 *
 * @api
 */
interface CatalogRuleImpactInterface
{
    /**
     * What this rule covers, and what saving it would do to prices. With a rule_id, it is an edit of that rule.
     *
     * @param \Storehand\Companion\Api\Data\CatalogRules\Rule $rule
     * @param string[] $skus
     * @return \Storehand\Companion\Api\Data\CatalogRules\Impact
     */
    public function assess(Rule $rule, array $skus = []): Impact;
}
