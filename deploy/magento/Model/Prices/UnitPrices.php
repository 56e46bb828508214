<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Prices;

use Magento\Catalog\Model\Product;
use Magento\CatalogInventory\Api\StockRegistryInterface;
use Magento\CatalogRule\Api\CatalogRuleRepositoryInterface;
use Magento\CatalogRule\Model\ResourceModel\Rule as RuleResource;
use Magento\Framework\AuthorizationInterface;
use Magento\Framework\Exception\NoSuchEntityException;
use Magento\Framework\Stdlib\DateTime\TimezoneInterface;
use Magento\Store\Api\Data\WebsiteInterface;
use Storehand\Companion\Api\Data\Prices\UnitPrice;
use Storehand\Companion\Model\OptionalModules;

/**
 * One product's price from its own price model, beside the offers that went into it.
 *
 * The product carries the store view and the customer group, as it does in a cart.
 */
class UnitPrices
{
    public function __construct(
        private readonly OptionalModules $modules,
        private readonly AuthorizationInterface $authorization,
        private readonly TimezoneInterface $clock,
        private readonly StockRegistryInterface $stock,
    ) {
    }

    /** A bundle gives `$price` for its part, since it may take a percentage off. */
    public function of(Product $product, float $qty, ?float $price = null): UnitPrice
    {
        $regular = (float) $product->getPrice();
        $special = $this->specialPrice($product, $regular);
        $tier = (float) $product->getTierPrice($qty);
        if ($product->getTypeId() === 'bundle') {
            $tier = $regular * (1 - $tier / 100);
        }
        $rulePrice = $this->rulePrice($product);
        return new UnitPrice(
            sku: (string) $product->getData('sku'),
            name: (string) $product->getName(),
            salable: $this->isSalable($product),
            price: $price ?? (float) $product->getFinalPrice($qty),
            regularPrice: $regular,
            specialPrice: $special < $regular ? $special : null,
            tierPrice: $tier < $regular ? $tier : null,
            rulePrice: $rulePrice,
            ruleNames: $rulePrice === null ? [] : $this->ruleNames($product),
        );
    }

    /** For what has no offers of its own. */
    public function plain(string $sku, string $name, bool $salable, float $price, float $regular): UnitPrice
    {
        return new UnitPrice($sku, $name, $salable, $price, $regular, null, null, null, []);
    }

    /** In a REST request, a product from a collection does not know its stock. */
    public function isSalable(Product $product): bool
    {
        return $product->isSalable()
            && $this->stock->getProductStockStatus($product->getId(), $product->getStore()->getWebsiteId());
    }

    /** What today's special price, if there is one, makes of this amount. */
    public function specialPrice(Product $product, float $amount): float
    {
        return (float) $product->getPriceModel()->calculateSpecialPrice(
            $amount,
            $product->getSpecialPrice(),
            $product->getSpecialFromDate(),
            $product->getSpecialToDate(),
            WebsiteInterface::ADMIN_CODE
        );
    }

    private function rulePrice(Product $product): ?float
    {
        if (!$this->modules->has('Magento_CatalogRule')) {
            return null;
        }
        $today = $this->clock->scopeDate($product->getStoreId());
        $price = $this->modules->get(RuleResource::class)->getRulePrice($today, ...$this->indexKey($product));
        return $price === false ? null : (float) $price;
    }

    /** @return string[] */
    private function ruleNames(Product $product): array
    {
        if (!$this->authorization->isAllowed('Magento_CatalogRule::promo_catalog')) {
            return [];
        }
        $rows = $this->modules->get(RuleResource::class)->getRulesFromProduct(time(), ...$this->indexKey($product));
        $place = fn (array $row): array => [$row['sort_order'], $row['rule_id']];
        usort($rows, fn (array $one, array $other) => $place($one) <=> $place($other));
        $names = [];
        foreach ($rows as $row) {
            $names[] = $this->ruleName((int) $row['rule_id']);
            if ($row['action_stop']) {
                break;
            }
        }
        return $names;
    }

    private function ruleName(int $id): string
    {
        try {
            return (string) $this->modules->get(CatalogRuleRepositoryInterface::class)->get($id)->getName();
        } catch (NoSuchEntityException) {
            return "a deleted rule (id $id)";
        }
    }

    private function indexKey(Product $product): array
    {
        return [$product->getStore()->getWebsiteId(), $product->getCustomerGroupId(), $product->getId()];
    }
}
