<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\CatalogRules;

use Closure;
use Magento\CatalogRuleConfigurable\Plugin\CatalogRule\Model\Rule\ConfigurableProductHandler;
use Magento\Framework\DataObject;
use Storehand\Companion\Model\OptionalModules;

/**
 * A plugin on Magento's rule model, which was written for the admin panel and cron.
 *
 * It does nothing outside this module's own routes.
 */
class RulePlugin
{
    /** A rule's data under this key is stored as its conditions, to the letter. */
    public const EXACT_CONDITIONS = 'storehand_exact_conditions';

    private bool $withVariants = false;

    public function __construct(private readonly OptionalModules $modules)
    {
    }

    /**
     * Magento passes a configurable product's match on to its variants, but not in REST requests. An index built
     * without that would take the discount off them, for every rule.
     *
     * @template T
     * @param callable(): T $work
     * @return T
     */
    public function withVariants(callable $work): mixed
    {
        $before = $this->withVariants;
        $this->withVariants = $this->modules->has('Magento_CatalogRuleConfigurable');
        try {
            return $work();
        } finally {
            $this->withVariants = $before;
        }
    }

    public function aroundGetMatchingProductIds(DataObject $rule, Closure $proceed): mixed
    {
        return $this->withVariants
            ? $this->modules->get(ConfigurableProductHandler::class)->aroundGetMatchingProductIds($rule, $proceed)
            : $proceed();
    }

    /** Magento has just written the tree out anew, without the conditions and settings that it could not load. */
    public function afterBeforeSave(DataObject $rule, mixed $result): mixed
    {
        if ($rule->hasData(self::EXACT_CONDITIONS)) {
            $rule->setData('conditions_serialized', $rule->getData(self::EXACT_CONDITIONS));
        }
        return $result;
    }

    /** Some saves rebuild the whole index, which can outlast a request. Ours leave that to cron. */
    public function aroundReindex(DataObject $rule, Closure $proceed): void
    {
        if (!$rule->hasData(self::EXACT_CONDITIONS)) {
            $proceed();
        }
    }
}
