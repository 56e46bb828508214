<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Prices;

use Magento\Catalog\Api\ProductRepositoryInterface;
use Magento\Catalog\Model\Product;
use Magento\Catalog\Model\Product\Attribute\Source\Status;
use Magento\Catalog\Model\ResourceModel\Product\Collection;
use Magento\Catalog\Model\ResourceModel\Product\CollectionFactory;
use Magento\Customer\Api\GroupRepositoryInterface;
use Magento\Framework\Exception\InputException;
use Magento\Framework\Indexer\IndexerRegistry;
use Magento\Store\Model\Store;
use Magento\Store\Model\StoreManagerInterface;
use Storehand\Companion\Api\ContextualPriceInterface;
use Storehand\Companion\Api\Data\Prices\ContextualPrice;
use Storehand\Companion\Model\OptionalModules;

class ContextualPrices implements ContextualPriceInterface
{
    private const MOST_MEMBERS = 300;
    private const LARGEST_QTY = 100_000_000;
    private const INDEXES = ['Magento_CatalogRule' => 'catalogrule_rule', 'Magento_Catalog' => 'catalog_product_price'];

    public function __construct(
        private readonly ProductRepositoryInterface $products,
        private readonly CollectionFactory $collections,
        private readonly GroupRepositoryInterface $groups,
        private readonly StoreManagerInterface $stores,
        private readonly IndexerRegistry $indexers,
        private readonly OptionalModules $modules,
        private readonly UnitPrices $prices,
        private readonly Options $options,
    ) {
    }

    public function get(string $sku, int $customerGroupId = 0, float $qty = 1): ContextualPrice
    {
        $store = $this->stores->getStore();
        if (!$store->getId()) {
            throw new InputException(__('A price belongs to a store view. Put its code in the path.'));
        }
        if (!($qty > 0 && $qty < self::LARGEST_QTY)) {
            throw new InputException(__('The quantity must be above 0 and below %1.', self::LARGEST_QTY));
        }
        $this->groups->getById($customerGroupId);
        $product = $this->products->get($sku, false, $store->getId(), true)->setCustomerGroupId($customerGroupId);
        $isBundle = $product->getTypeId() === 'bundle';
        $salable = $this->prices->isSalable($product);
        $members = $this->members($product, $store);
        $memberPrices = [];
        foreach ($members ?? [] as $member) {
            $member->setStoreId($store->getId())->setCustomerGroupId($customerGroupId);
            $memberPrices[] = $this->prices->of($member, $qty);
        }
        return new ContextualPrice(
            typeId: $product->getTypeId(),
            offered: (int) $product->getStatus() === Status::STATUS_ENABLED
                && in_array($store->getWebsiteId(), $product->getWebsiteIds()),
            own: $members
                ? $this->prices->plain($product->getSku(), (string) $product->getName(), $salable, 0, 0)
                : $this->prices->of($product, $qty),
            members: $memberPrices,
            memberCount: $members?->getSize() ?? 0,
            options: $this->options->of($product, $qty),
            pricedByParts: $isBundle && !$product->getPriceType(),
            specialPercentOff: $isBundle ? (100 - $this->prices->specialPrice($product, 100) ?: null) : null,
            tierPercentOff: $isBundle ? ((float) $product->getTierPrice($qty) ?: null) : null,
            hasCustomOptions: (bool) $product->getOptions(),
            includesTax: (bool) $store->getConfig('tax/calculation/price_includes_tax'),
            displayRate: (float) $store->getBaseCurrency()->getRate($store->getDefaultCurrencyCode()) ?: 1.0,
            staleIndexes: $this->staleIndexes(),
        );
    }

    /** Null for a product that is bought as itself. */
    private function members(Product $product, Store $store): ?Collection
    {
        if (!in_array($product->getTypeId(), ['configurable', 'grouped'], true)) {
            return null;
        }
        $ids = array_merge(...array_values($product->getTypeInstance()->getChildrenIds($product->getId(), false)));
        return $this->collections->create()
            ->setStore($store)
            ->setFlag('has_stock_status_filter', true)
            ->addWebsiteFilter([$store->getWebsiteId()])
            ->addIdFilter($ids ?: [0])
            ->addAttributeToSelect('*')
            ->addAttributeToFilter('status', Status::STATUS_ENABLED)
            ->setOrder('entity_id', 'ASC')
            ->setPageSize(self::MOST_MEMBERS);
    }

    /** @return string[] */
    private function staleIndexes(): array
    {
        $installed = array_filter(self::INDEXES, $this->modules->has(...), ARRAY_FILTER_USE_KEY);
        return array_values(array_filter($installed, fn (string $id) => !$this->indexers->get($id)->isValid()));
    }
}
